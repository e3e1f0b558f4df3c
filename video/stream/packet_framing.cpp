#include "stream/packet_framing.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "bitstream/ebml.h"
#include "stream/tables.h"

namespace surereel::detail {
namespace {

/// A tag has a header of 11 bytes, and a body that ends with the packet.
std::optional<std::int64_t> flv_framing(ByteSpan tag, std::int64_t packet_size) {
  constexpr std::int64_t kHeader = 11;
  constexpr std::uint8_t kVideoTag = 9;
  const bool several_tracks = (tag[kHeader] & 0x8FU) == 0x86;
  const auto before = static_cast<std::int64_t>(big_endian(tag.subspan(1, 3))) - packet_size;
  if (tag[0] != kVideoTag || several_tracks || before < 1 || before > 8) return std::nullopt;
  return kHeader + before;
}

std::optional<std::int64_t> matroska_framing(ByteSpan block) {
  ByteSpan payload = block;
  const std::optional<ebml::BlockHeader> header = ebml::take_block_header(payload);
  if (!header || header->laced) return std::nullopt;
  return payload.data() - block.data();
}

struct KnownFraming {
  std::string_view format;
  PacketFraming framing;
  /// It is one stream with no container, which a parser cuts into packets where they lie.
  bool bare = false;
};

KnownFraming framing_in(const av::Container& container) {
  constexpr auto kKnown = std::to_array<KnownFraming>({{"mov", PacketFraming::None},
                                                       {"avi", PacketFraming::None},
                                                       {"mpjpeg", PacketFraming::None},

                                                       {"matroska", PacketFraming::MatroskaBlock},
                                                       {"flv", PacketFraming::FlvTag},
                                                       {"h264", PacketFraming::None, true},
                                                       {"hevc", PacketFraming::None, true},
                                                       {"mpegvideo", PacketFraming::None, true},
                                                       {"m4v", PacketFraming::None, true}});
  std::string_view name = container.format_name();
  name = name.substr(0, name.find(','));
  const auto* known = std::ranges::find(kKnown, name, &KnownFraming::format);
  return known != kKnown.end() ? *known : KnownFraming{name, PacketFraming::Unknown};
}

}  // namespace

PacketFraming framing_of(const av::Demuxer& demuxer, const AVPacket& first, Call& call) {
  const av::Container& container = demuxer.container();
  const auto [format, framing, bare] = framing_in(container);
  // AVI has HEVC parsed too.
  const av::CodecTraits& codec = av::traits_of(demuxer.stream().codecpar->codec_id);
  const bool parsed =
      codec.has(av::kRecutByParser) || (codec.syntax == Syntax::Hevc && format == "avi");
  // Alpha travels beside a packet, and a file's first packets may be left unencrypted.
  const bool incomplete =
      av_dict_get(demuxer.stream().metadata, "alpha_mode", nullptr, 0) != nullptr ||
      first.side_data_elems > 0 || demuxer.input().demuxer_options.contains("decryption_key");
  if ((parsed && !bare) || incomplete || !container.self_contained()) return PacketFraming::Unknown;
  ByteStore& bytes = *demuxer.input().bytes;
  const std::optional<std::int64_t> payload = find_payload(framing, entry_of(first), bytes, call);
  if (!payload) return PacketFraming::Unknown;
  std::vector<std::uint8_t> stored(first.size);
  stored.resize(bytes.read_fully(*payload, std::as_writable_bytes(std::span(stored)), call));
  return std::ranges::equal(stored, bytes_of(first)) ? framing : PacketFraming::Unknown;
}

std::optional<std::int64_t> find_payload(PacketFraming framing, const PacketEntry& entry,
                                         ByteStore& bytes, Call& call) {
  if (framing == PacketFraming::Unknown || entry.offset < 0) return std::nullopt;
  if (framing == PacketFraming::None) return entry.offset;
  if (entry.offset > bytes.size()) return std::nullopt;
  std::array<std::uint8_t, 12> start{};
  bytes.read_fully(entry.offset, std::as_writable_bytes(std::span(start)), call);
  const std::optional<std::int64_t> length =
      framing == PacketFraming::FlvTag ? flv_framing(start, entry.size) : matroska_framing(start);
  return length ? std::optional(entry.offset + *length) : std::nullopt;
}

}  // namespace surereel::detail
