#include <algorithm>

#include "bitstream/av1_obu.h"
#include "bitstream/syntax.h"

namespace surereel::detail {

PacketFacts inspect_av1(ByteSpan packet, StreamState& state) {
  PacketFacts facts;
  bool still_picture = false;
  bool first = true;
  while (const std::optional<av1::Obu> obu = av1::take_obu(packet)) {
    BitReader bits(obu->payload);
    if (obu->type == av1::ObuType::SequenceHeader) {
      if (obu->sized) state.keep({HeaderKind::Sequence, 0}, obu->whole, facts);
      facts.has_headers = true;
      state.sequence.identity = hash_of(obu->payload);
      still_picture = (bits.read(5) & 1U) != 0;  // reduced_still_picture_header
    } else if (obu->starts_frame()) {
      const bool shows_existing = !still_picture && bits.flag();
      const bool key = still_picture || (!shows_existing && bits.read(2) == 0);
      const bool shown = still_picture || shows_existing || bits.flag();
      facts.entry = facts.entry || (first && key && shown);
      facts.pictures += shown ? 1 : 0;
      first = false;
    }
  }
  if (!packet.empty()) facts.pictures = std::max(facts.pictures, 1);
  return facts;
}

}  // namespace surereel::detail
