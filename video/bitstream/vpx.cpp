// Field names and their order are those of RFC 6386 (VP8) and of the VP9 specification.

#include <algorithm>

#include "bitstream/syntax.h"

namespace surereel::detail {
namespace {

Size read_vp9_size(BitReader& bits, std::uint64_t profile) {
  constexpr std::uint64_t kRgb = 7;
  bits.skip(profile >= 2 ? 1 : 0);
  const bool has_subsampling = profile % 2 == 1;
  if (bits.read(3) == kRgb) {
    bits.skip(has_subsampling ? 1 : 0);
  } else {
    bits.skip(has_subsampling ? 4 : 1);
  }
  const auto width = static_cast<int>(bits.read(16)) + 1;
  return {static_cast<int>(bits.read(16)) + 1, width};
}

}  // namespace

PacketFacts inspect_vp8(ByteSpan packet) {
  constexpr std::size_t kKeyHeader = 10;
  PacketFacts facts;
  if (packet.empty()) return facts;
  facts.pictures = (packet[0] & 0x10U) != 0 ? 1 : 0;
  facts.entry = facts.has_headers = (packet[0] & 1U) == 0 && packet.size() >= kKeyHeader &&
                                    big_endian(packet.subspan(3, 3)) == 0x9D012A;
  if (facts.entry) {
    facts.size = {static_cast<int>(little_endian(packet.subspan(8, 2)) & 0x3FFFU),
                  static_cast<int>(little_endian(packet.subspan(6, 2)) & 0x3FFFU)};
  }
  return facts;
}

std::vector<ByteSpan> vp9_frames(ByteSpan packet) {
  if (packet.empty()) return {};
  const unsigned marker = packet.back();
  const std::size_t count = (marker & 7U) + 1;
  const std::size_t width = (marker >> 3U & 3U) + 1;
  const std::size_t index_size = 2 + count * width;
  if ((marker & 0xE0U) != 0xC0 || index_size > packet.size() ||
      packet.last(index_size).front() != marker) {
    return {packet};
  }
  const ByteSpan sizes = packet.last(index_size).subspan(1);
  std::vector<ByteSpan> frames;
  for (std::size_t i = 0; i < count; ++i) {
    const std::size_t size =
        std::min<std::size_t>(little_endian(sizes.subspan(i * width, width)), packet.size());
    frames.push_back(packet.first(size));
    packet = packet.subspan(size);
  }
  return frames;
}

PacketFacts inspect_vp9(ByteSpan packet) {
  constexpr std::uint64_t kSyncCode = 0x498342;
  PacketFacts facts;
  bool first = true;
  for (const ByteSpan frame : vp9_frames(packet)) {
    BitReader bits(frame);
    const bool mangled = bits.read(2) != 2;
    std::uint64_t profile = bits.read(1);
    profile += 2 * bits.read(1);
    bits.skip(profile == 3 ? 1 : 0);
    const bool shows_existing = bits.flag();
    const bool key = !bits.flag() && !shows_existing && !mangled;
    if (bits.flag() || shows_existing || mangled) ++facts.pictures;
    bits.skip(1);
    if (first && key && bits.read(24) == kSyncCode) {
      facts.entry = facts.has_headers = true;
      facts.size = read_vp9_size(bits, profile);
    }
    first = false;
  }
  return facts;
}

}  // namespace surereel::detail
