// The fields are those of ISO/IEC 13818-1, clause 2.4.3.

#include "av/transport_stream.h"

#include <utility>
#include <vector>

#include "bitstream/bit_reader.h"

namespace surereel::av {

std::optional<TransportPackets> read_transport_packets(const Container& container,
                                                       const Input& input, const AVStream& stream,
                                                       detail::ByteExtent extent,
                                                       detail::Call& call) {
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

}  // namespace surereel::av
