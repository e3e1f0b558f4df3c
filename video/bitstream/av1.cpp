// Field names and their order are those of the AV1 specification.

#include <algorithm>

#include "bitstream/syntax.h"

namespace surereel::detail {

PacketFacts inspect_av1(ByteSpan packet, StreamState& state) {
  enum : std::uint8_t { kSequenceHeader = 1, kFrameHeader = 3, kFrame = 6 };
  PacketFacts facts;
  bool still_picture = false;
  bool first = true;
  while (!packet.empty()) {
    const unsigned type = packet[0] >> 3U & 0xFU;
    std::size_t header = (packet[0] & 4U) != 0 ? 2 : 1;
    std::uint64_t size = 0;
    bool more = (packet[0] & 2U) != 0;
    const bool sized = more;
    for (unsigned shift = 0; more && header < packet.size() && shift < 56; shift += 7, ++header) {
      size |= std::uint64_t{packet[header] & 0x7FU} << shift;
      more = (packet[header] & 0x80U) != 0;
    }
    if (header > packet.size() || size > packet.size() - header) break;
    if (!sized) size = packet.size() - header;
    BitReader bits(packet.subspan(header, size));
    if (type == kSequenceHeader) {
      if (sized) state.keep({HeaderKind::Sequence, 0}, packet.first(header + size), facts);
      facts.has_headers = true;
      still_picture = (bits.read(5) & 1U) != 0;  // reduced_still_picture_header
    } else if (type == kFrameHeader || type == kFrame) {
      const bool shows_existing = !still_picture && bits.flag();
      const bool key = still_picture || (!shows_existing && bits.read(2) == 0);
      const bool shown = still_picture || shows_existing || bits.flag();
      facts.entry = facts.entry || (first && key && shown);
      facts.pictures += shown ? 1 : 0;
      first = false;
    }
    packet = packet.subspan(header + size);
  }
  if (!packet.empty()) facts.pictures = std::max(facts.pictures, 1);
  return facts;
}

}  // namespace surereel::detail
