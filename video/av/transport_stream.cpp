// The fields are those of ISO/IEC 13818-1, clause 2.4.3.

#include "av/transport_stream.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "av/compat.h"
#include "bitstream/bit_reader.h"

namespace surereel::av {
namespace {

/// How many parsers a transport stream's pictures pass through, or 0 for any other stream.
int parsers_on(const StreamInFile& source) {
  if (source.stream.codecpar->codec_type != AVMEDIA_TYPE_VIDEO) return 0;
  const std::string_view format = source.container.format_name();
  return format == "mpegts" ? 1 : format.starts_with("hls") ? 2 : 0;
}

}  // namespace

std::optional<TransportPackets> read_transport_packets(const StreamInFile& source,
                                                       detail::ByteExtent extent,
                                                       detail::Call& call) {
  const auto& [container, input, stream] = source;
  constexpr std::int64_t kPacket = 188;
  constexpr std::int64_t kLongestExtent = std::int64_t{16} << 20;
  std::int64_t stride = 0;
  if (!input.seekable() || extent.begin < 0 || extent.size() <= 0 ||
      extent.size() > kLongestExtent ||
      av_opt_get_int(&container.context(), "ts_packetsize", AV_OPT_SEARCH_CHILDREN, &stride) < 0 ||
      stride < kPacket) {
    return std::nullopt;
  }
  std::vector<std::uint8_t> bytes(extent.size());
  bytes.resize(
      input.bytes->read_fully(extent.begin, std::as_writable_bytes(std::span(bytes)), call));
  TransportPackets found;
  std::optional<std::uint64_t> last_count;
  // FFmpeg counts the extra bytes of Blu-ray's and DVB's longer packets as coming first.
  for (std::int64_t at = stride - kPacket; at + kPacket <= std::ssize(bytes); at += stride) {
    detail::BitReader bits(detail::ByteSpan(bytes).subspan(at, kPacket));
    if (bits.read(8) != 0x47) return TransportPackets{.continuous = false};
    const bool has_error = bits.flag();
    bits.skip(2);
    if (std::cmp_not_equal(bits.read(13), stream.id)) continue;
    bits.skip(2);
    const bool adapted = bits.flag();
    const bool has_payload = bits.flag();
    const std::uint64_t count = bits.read(4);
    if (!has_payload) continue;
    if (has_error || (last_count && count != (*last_count + 1) % 16)) found.continuous = false;
    last_count = count;
    // An adaptation field that holds a flag byte and a clock, and no more, is no padding.
    constexpr std::uint64_t kClockField = 7;
    constexpr std::uint64_t kHasClock = 0x10;
    const std::uint64_t length = bits.read(8);
    const std::uint64_t flags = length == 0 ? 0 : bits.read(8);
    found.ends_padded =
        adapted && (flags == 0 || length > ((flags & kHasClock) != 0 ? kClockField : 1));
  }
  return found;
}

bool CorruptFlags::take_held(AVPacket& packet) {
  if (held_.empty()) return false;
  av_packet_unref(&packet);
  av_packet_move_ref(&packet, held_.front().get());
  held_.pop_front();
  return true;
}

void CorruptFlags::correct(AVPacket& packet, const StreamInFile& source,
                           const std::function<bool(AVPacket&)>& read, detail::Call& call) {
  bool flagged = (packet.flags & AV_PKT_FLAG_CORRUPT) != 0;
  const bool checks_counter =
      kParsersDropCorruptFlag && !flagged && source.input.seekable() && parsers_on(source) == 1;
  const int parsers = flagged || checks_counter ? parsers_on(source) : 0;
  while (parsers > 0 && std::ssize(held_) <= parsers) {
    PacketPtr next = make_packet();
    if (!read(*next)) break;
    held_.push_back(std::move(next));
  }
  if (checks_counter && held_.size() > 1) {
    // As later versions flag it: for a jump in the next picture, or just after that.
    constexpr std::int64_t kLongestPacket = 204;
    const auto packets =
        read_transport_packets(source, {held_[0]->pos, held_[1]->pos + kLongestPacket}, call);
    flagged = packets && !packets->continuous;
  }
  const bool corrupt = (corrupt_ & 1U) != 0 || (flagged && (parsers == 0 || held_.empty()));
  corrupt_ = corrupt_ >> 1U | (flagged && parsers > 0 ? find_corrupt(source, call) : 0);
  packet.flags = (packet.flags & ~AV_PKT_FLAG_CORRUPT) | (corrupt ? AV_PKT_FLAG_CORRUPT : 0);
}

unsigned CorruptFlags::find_corrupt(const StreamInFile& source, detail::Call& call) const {
  const auto is_key = [](const PacketPtr& packet) {
    return (packet->flags & AV_PKT_FLAG_KEY) != 0;
  };
  if (held_.size() < 2) return 1;
  const auto packets = read_transport_packets(source, {held_[0]->pos, held_[1]->pos}, call);
  // Where the bytes cannot be read again, only a keyframe speaks for a join.
  if (!packets) {
    return std::any_of(held_.begin() + 1, held_.end(), is_key) ? 0 : (1U << (held_.size() - 1)) - 1;
  }
  if (!packets->continuous) return 1;
  return is_key(held_[1]) ? 0 : packets->ends_padded ? 2 : 1;
}

}  // namespace surereel::av
