// Start codes are those of ISO/IEC 13818-2, which MPEG-1 shares.

#include <algorithm>

#include "bitstream/syntax.h"

namespace surereel::detail {
namespace {

/// The fields of an MPEG-2 header that give the size, the chroma format or the colours.
std::uint64_t shape_in(const Unit& unit, bool extension) {
  constexpr std::uint64_t kSequenceExtension = 1;
  constexpr std::uint64_t kDisplayExtension = 2;
  BitReader bits(unit.body.subspan(1));
  if (!extension) return bits.read(24);
  const std::uint64_t kind = bits.read(4);
  bits.skip(kind == kSequenceExtension ? 9 : 3);
  if (kind == kSequenceExtension) return bits.read(6) << 24U;
  return kind == kDisplayExtension && bits.flag() ? bits.read(24) << 32U : 0;
}

}  // namespace

PacketFacts Mpeg2Reader::read(std::span<const Unit> units, StreamState& state) {
  enum : std::uint8_t { kPicture = 0x00, kSequence = 0xB3, kExtension = 0xB5, kGroup = 0xB8 };
  enum : std::uint8_t { kQuantiserMatrices = 3, kPictureCoding = 8 };
  constexpr std::uint64_t kOrderRange = 1024;
  PacketFacts facts;
  std::string sequence;
  int coded = 0;
  int fields = 0;
  const bool completes = lone_field_;
  for (const Unit& unit : units) {
    const std::uint8_t code = unit.body[0];
    BitReader bits(unit.body.subspan(1));
    if (code == kPicture && coded++ == 0) {
      const std::uint64_t order = bits.read(10);  // temporal_reference
      const std::uint64_t type = bits.read(3);
      // A B-picture comes before the last anchor and a P-picture after it, unless an anchor is
      // gone.
      const std::uint64_t ahead = (order - anchor_order_.value_or(order)) % kOrderRange;
      const bool backwards = ahead >= kOrderRange / 2;
      facts.lacks_reference = type == 3 ? ahead > 0 && !backwards : type == 2 && backwards;
      if (type != 3) anchor_order_ = order;
      facts.entry = type == 1 && !own_matrices_ && state.sequence.shape != 0;
      if (!completes) anchors_.follow(type == 3, facts);
    } else if (coded == 0 && (code == kSequence || (code == kExtension && !sequence.empty()))) {
      if (sequence.empty()) state.sequence.shape = 0;
      state.sequence.shape |= shape_in(unit, code == kExtension);
      sequence += text_of(unit.framed);
      own_matrices_ = false;
    } else if (code == kGroup && coded == 0) {
      bits.skip(25);
      facts.closed = bits.flag();
      facts.restarts = bits.flag();  // broken_link
    } else if (code == kExtension) {
      const std::uint64_t extension = bits.read(4);
      if (extension == kQuantiserMatrices) own_matrices_ = facts.sets_state = true;
      bits.skip(18);
      if (extension == kPictureCoding && bits.read(2) != 3) ++fields;  // picture_structure
    }
  }
  facts.has_headers = !sequence.empty();
  if (facts.has_headers) state.keep({HeaderKind::Sequence, 0}, bytes_of(sequence), facts);
  if (coded > 0) lone_field_ = fields % 2 != 0 && !completes;
  facts.first_field = coded > 0 && lone_field_;
  facts.second_field = completes && coded == 1 && fields == 1;
  // Damage can leave more fields than picture headers.
  facts.pictures = facts.second_field ? 0 : std::max(coded - fields / 2, 0);
  facts.entry = facts.entry && !facts.second_field;
  facts.closed = facts.closed && facts.entry;
  facts.restarts = facts.restarts && facts.entry;
  return facts;
}

}  // namespace surereel::detail
