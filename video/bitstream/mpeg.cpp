// Start codes are those of ISO/IEC 13818-2 (MPEG-2, and MPEG-1 alike) and 14496-2 (MPEG-4).

#include <algorithm>
#include <array>
#include <utility>

#include "bitstream/syntax.h"

namespace surereel::detail {
namespace {

/// A B-picture is shown before the anchor that came before it.
std::int64_t next_rank(std::int64_t& anchors, bool bidirectional) {
  return bidirectional ? 2 * anchors - 1 : 2 * ++anchors;
}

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

/// From an MPEG-4 video object layer. Where it does not say, FFmpeg takes it to be so.
bool has_low_delay(const Unit& layer) {
  constexpr std::uint64_t kExtendedAspect = 15;
  BitReader bits(layer.body.subspan(1));
  bits.skip(9);
  if (bits.flag()) bits.skip(7);
  if (bits.read(4) == kExtendedAspect) bits.skip(16);
  return !bits.flag() || (bits.read(3) & 1U) != 0;
}

bool names_an_encoder(const Unit& user_data) {
  constexpr std::array<std::string_view, 5> kNames{"DivX", "XviD", "Lavc", "FFmpe", "ffmpeg"};
  const std::string_view text = text_of(user_data.body.subspan(1));
  return std::ranges::any_of(kNames, [&](std::string_view name) { return text.starts_with(name); });
}

}  // namespace

PacketFacts Mpeg2Reader::read(std::span<const Unit> units, StreamState& state) {
  enum : std::uint8_t { kPicture = 0x00, kSequence = 0xB3, kExtension = 0xB5, kGroup = 0xB8 };
  enum : std::uint8_t { kQuantiserMatrices = 3, kPictureCoding = 8 };
  PacketFacts facts;
  std::string sequence;
  int coded = 0;
  int fields = 0;
  const bool completes = lone_field_;
  for (const Unit& unit : units) {
    const std::uint8_t code = unit.body[0];
    BitReader bits(unit.body.subspan(1));
    if (code == kPicture && coded++ == 0) {
      bits.skip(10);
      const std::uint64_t type = bits.read(3);
      facts.entry = type == 1 && !own_matrices_ && state.sequence.shape != 0;
      facts.disposable = type == 3;
      if (!completes) facts.rank = next_rank(anchors_, type == 3);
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

PacketFacts Mpeg4Reader::read(std::span<const Unit> units, StreamState& state) {
  enum : std::uint8_t { kUserData = 0xB2, kGroup = 0xB3, kPicture = 0xB6 };
  // A picture marked as not coded is a bare header, and the decoder gives nothing for it.
  constexpr std::size_t kLongestNotCoded = 5;
  PacketFacts facts;
  std::string sequence;
  std::string signature;
  for (const Unit& unit : units) {
    const std::uint8_t code = unit.body[0];
    if (code == kPicture) {
      const std::uint64_t type = BitReader(unit.body.subspan(1)).read(2);
      const bool coded = unit.body.size() > kLongestNotCoded;
      if (facts.pictures == 0) facts.entry = type == 0 && coded;
      if (coded) facts.rank = next_rank(anchors_, type == 2);
      facts.disposable = type == 2;
      facts.irregular = facts.irregular || !coded;
      disordered_ = ++facts.pictures > 1 || disordered_ || (type == 2 && denies_reordering_);
    } else if (code == kUserData) {
      if (names_an_encoder(unit)) signature += text_of(unit.framed);
    } else if (code != kGroup && facts.pictures == 0) {
      sequence += text_of(unit.framed);
      if ((code & 0xF0U) != 0x20) continue;
      facts.has_headers = true;
      denies_reordering_ = has_low_delay(unit);
      state.sequence.shape = hash_of(without_padding(unit.body));
    }
  }
  if (facts.has_headers) state.keep({HeaderKind::Sequence, 0}, bytes_of(sequence), facts);
  if (!signature.empty()) state.keep({HeaderKind::Signature, 0}, bytes_of(signature), facts);
  if (disordered_) {
    facts.irregular = true;
    facts.rank.reset();
  }
  return facts;
}

}  // namespace surereel::detail
