// Start codes and fields are those of ISO/IEC 14496-2, clause 6.2.
//
// Note: packed B-frames
//
// AVI cannot reorder, so DivX and Xvid store a B-picture with the anchor that it needs, and later
// put in a placeholder: I P B B is stored as [I] [P B] [B] [N]. FFmpeg's decoder keeps the second
// picture of a packet for its next call, so it can be spared no packet. The same is done here
// instead, and the decoder sees [I] [P] [B] [B]. FFmpeg waits for a keyframe's user data to say
// that they are packed, but that may be gone, or be another clip's.
//
// Invariant: a packet's facts and payload are those of the one picture that is decoded in its turn.

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "bitstream/syntax.h"

namespace surereel::detail {
namespace {

bool names_an_encoder(std::string_view user_data) {
  constexpr std::array<std::string_view, 5> kNames{"DivX", "XviD", "Lavc", "FFmpe", "ffmpeg"};
  return std::ranges::any_of(kNames, [&](auto name) { return user_data.starts_with(name); });
}

}  // namespace

void Mpeg4Reader::read_layer(const Unit& layer) {
  constexpr std::uint64_t kExtendedAspect = 15;
  constexpr std::size_t kBufferFields = 79;
  BitReader bits(layer.body.subspan(1));
  bits.skip(9);
  if (bits.flag()) bits.skip(7);
  if (bits.read(4) == kExtendedAspect) bits.skip(16);
  // Where it does not say, FFmpeg takes the stream to have low delay.
  const bool has_controls = bits.flag();
  denies_reordering_ = !has_controls || (bits.read(3) & 1U) != 0;
  if (has_controls && bits.flag()) bits.skip(kBufferFields);
  const bool rectangular = bits.read(2) == 0 && bits.flag();
  const std::uint64_t ticks = bits.read(16);
  time_bits_ = rectangular && ticks > 0 ? std::max<int>(std::bit_width(ticks - 1), 1) : 0;
  constexpr std::size_t kSizeFields = 29;
  bits.skip(1);
  bits.skip((bits.flag() ? time_bits_ : 0) + kSizeFields);  // a fixed rate comes first
  interlaced_ = time_bits_ > 0 && bits.flag();
}

Mpeg4Reader::Vop Mpeg4Reader::read_vop(const Unit& unit) const {
  BitReader bits(unit.body.subspan(1));
  const std::uint64_t type = bits.read(2);
  int seconds = 0;
  while (bits.flag()) ++seconds;
  bits.skip(1);
  const std::uint64_t ticks = bits.read(time_bits_);
  const bool readable = bits.flag() && time_bits_ > 0;  // a marker
  return {unit.framed, type == 0, type == 2, bits.flag() || !readable, readable, {seconds, ticks}};
}

ByteSpan Mpeg4Reader::unpack(std::vector<Vop>& vops, const std::uint8_t* start) {
  due_ = std::exchange(waiting_, {});
  const bool has_anchor = !vops.empty() && vops.front().coded && !vops.front().bidirectional;
  if (has_anchor && vops.size() == 2 && vops.back().bidirectional) {
    waiting_ = text_of(vops.back().bytes);
    const ByteSpan first(start, vops.back().bytes.data());
    vops.pop_back();
    return first;
  }
  // An anchor that comes out of turn, as after a cut, drops the picture that was waiting.
  if (due_.empty() || has_anchor || vops.size() > 1) return {};
  if (!vops.empty() && vops.front().coded) waiting_ = text_of(vops.front().bytes);
  vops = {read_vop({bytes_of(due_), bytes_of(due_).subspan(3)})};
  return bytes_of(due_);
}

PacketFacts Mpeg4Reader::read(std::span<const Unit> units, StreamState& state) {
  enum : std::uint8_t { kUserData = 0xB2, kGroup = 0xB3, kPicture = 0xB6 };
  PacketFacts facts;
  std::string sequence;
  std::string signature;
  std::vector<Vop> vops;
  for (const Unit& unit : units) {
    const std::uint8_t code = unit.body[0];
    if (code == kPicture) {
      vops.push_back(read_vop(unit));
    } else if (code == kUserData) {
      const std::string_view text = text_of(without_padding(unit.body)).substr(1);
      if (names_an_encoder(text)) signature += text_of(unit.framed);
    } else if (code != kGroup && vops.empty()) {
      sequence += text_of(unit.framed);
      if ((code & 0xF0U) != 0x20) continue;
      facts.has_headers = true;
      read_layer(unit);
      const std::size_t shape = hash_of(without_padding(unit.body));
      // Another layer gets a new decoder.
      if (std::exchange(state.sequence.shape, shape) != shape) disordered_ = false;
    }
  }
  state.field_coded = interlaced_;
  if (facts.has_headers) state.keep({HeaderKind::Sequence, 0}, bytes_of(sequence), facts);
  if (!signature.empty()) state.keep({HeaderKind::Signature, 0}, bytes_of(signature), facts);
  facts.payload = unpack(vops, units.empty() ? nullptr : units[0].framed.data());

  for (const Vop& vop : vops) {
    if (!vop.bidirectional) after_repeat_ = !vop.coded;
    if (!vop.bidirectional) anchor_time_ = vop.readable ? std::optional(vop.time) : std::nullopt;
    if (!vop.coded) continue;
    // FFmpeg passes over such a B-picture, but the anchor that is gone was needed by more.
    facts.lacks_reference =
        vop.bidirectional && vop.readable && anchor_time_ && vop.time > anchor_time_;
    if (facts.pictures++ == 0) facts.entry = vop.intra;
    anchors_.follow(vop.bidirectional, facts);
    // FFmpeg times the fields of every B-picture by the first one that it met (`t_frame` in
    // mpeg4videodec.c), so their pixels depend on where it started and on what it was spared.
    facts.needs_past = interlaced_ && !denies_reordering_;
    facts.irregular = facts.irregular || !vop.readable || after_repeat_;
    disordered_ = disordered_ || vops.size() > 1 || (vop.bidirectional && denies_reordering_);
  }
  facts.repeats = vops.size() == 1 && facts.pictures == 0;
  if (disordered_) {
    facts.irregular = true;
    facts.rank.reset();
  }
  return facts;
}

}  // namespace surereel::detail
