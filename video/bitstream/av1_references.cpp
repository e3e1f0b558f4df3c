// Field names and their order are those of the AV1 specification, sections 5.5 and 5.9.

#include "bitstream/av1_references.h"

namespace surereel::detail::av1 {
namespace {

enum class FrameType : std::uint8_t { Key, Inter, IntraOnly, Switch };

struct FrameHeader {
  Slots reads = 0;
  Slots refreshes = 0;
  bool shown = false;
  bool key = false;
};

/// Refuses layers, of which a decoder leaves some out, and frame ids, which tell it of every gap.
std::optional<Sequence> read_sequence(BitReader bits) {
  bits.skip(4);                          // seq_profile, still_picture
  if (bits.flag()) return std::nullopt;  // reduced_still_picture_header
  if (bits.flag()) {                     // timing_info_present_flag
    bits.skip(64);
    if (bits.flag()) bits.golomb();        // equal_picture_interval
    if (bits.flag()) return std::nullopt;  // decoder_model_info_present_flag
  }
  const bool initial_display_delay_present = bits.flag();
  if (bits.read(5 + 12) != 0) return std::nullopt;  // more operating points, operating_point_idc
  if (bits.read(5) > 7) bits.skip(1);               // seq_level_idx, seq_tier
  if (initial_display_delay_present && bits.flag()) bits.skip(4);
  const std::size_t width_bits = bits.read(4) + 1;
  const std::size_t height_bits = bits.read(4) + 1;
  bits.skip(width_bits + height_bits);
  if (bits.flag()) return std::nullopt;  // frame_id_numbers_present_flag
  bits.skip(7);                          // use_128x128_superblock to enable_dual_filter
  const bool enable_order_hint = bits.flag();
  if (enable_order_hint) bits.skip(2);
  const auto choice = [&] { return bits.flag() ? Sequence::kSelect : int{bits.flag()}; };
  Sequence sequence{.force_screen_content_tools = choice()};
  if (sequence.force_screen_content_tools > 0) sequence.force_integer_mv = choice();
  if (enable_order_hint) sequence.order_hint_bits = static_cast<int>(bits.read(3)) + 1;
  return bits.overran() ? std::nullopt : std::optional(sequence);
}

Slots read_slot(BitReader& bits) { return static_cast<Slots>(1U << bits.read(3)); }

Slots read_references(BitReader& bits, const Sequence& sequence) {
  // With frame_refs_short_signaling, the references are chosen by the order hints of every slot.
  if (sequence.order_hint_bits > 0 && bits.flag()) return kAllSlots;
  Slots reads = 0;
  for (int reference = 0; reference < 7; ++reference) reads |= read_slot(bits);
  return reads;
}

/// Refuses the two ways in which a frame changes slots that its flags do not name.
std::optional<FrameHeader> read_frame_header(BitReader& bits, const Sequence& sequence) {
  if (bits.flag()) return FrameHeader{.reads = read_slot(bits), .shown = true};
  const auto type = static_cast<FrameType>(bits.read(2));
  FrameHeader header{.refreshes = kAllSlots, .shown = bits.flag(), .key = type == FrameType::Key};
  // A hidden keyframe resets every slot when it is shown.
  if (header.key) return header.shown ? std::optional(header) : std::nullopt;
  if (!header.shown) bits.skip(1);  // showable_frame
  const bool error_resilient_mode = type == FrameType::Switch || bits.flag();
  // Its ref_order_hint fields may empty any slot.
  if (error_resilient_mode && sequence.order_hint_bits > 0) return std::nullopt;
  bits.skip(1);  // disable_cdf_update
  const int tools = sequence.force_screen_content_tools;
  const bool allow_screen_content_tools = tools == Sequence::kSelect ? bits.flag() : tools != 0;
  if (allow_screen_content_tools && sequence.force_integer_mv == Sequence::kSelect) bits.skip(1);
  if (type != FrameType::Switch) bits.skip(1);  // frame_size_override_flag
  bits.skip(sequence.order_hint_bits);
  if (type == FrameType::Inter && !error_resilient_mode) bits.skip(3);  // primary_ref_frame
  if (type != FrameType::Switch) header.refreshes = static_cast<Slots>(bits.read(8));
  if (type != FrameType::IntraOnly) header.reads = read_references(bits, sequence);
  return header;
}

}  // namespace

PacketReferences ReferenceReader::read(ByteSpan packet) {
  PacketReferences references;
  if (read_into(packet, references)) return references;
  awaits_key_ = true;
  return {};
}

bool ReferenceReader::read_into(ByteSpan packet, PacketReferences& references) {
  std::vector<CodedFrame>& frames = references.frames;
  bool shown = false;
  ByteSpan rest = packet;
  while (const std::optional<Obu> obu = take_obu(rest)) {
    const std::size_t end = packet.size() - rest.size();
    if (!obu->sized) return false;
    if (obu->type == ObuType::SequenceHeader) sequence_ = read_sequence(BitReader(obu->payload));
    if (obu->starts_frame()) {
      if (!sequence_ || shown || frames.size() == PacketReferences::kMostFrames) return false;
      BitReader bits(obu->payload);
      const std::optional<FrameHeader> header = read_frame_header(bits, *sequence_);
      if (!header || bits.overran() || (awaits_key_ && !header->key)) return false;
      frames.push_back(
          {end - obu->whole.size(), obu->whole.size(), header->reads, header->refreshes});
      references.sets_state = references.sets_state || header->key;
      shown = header->shown;
      awaits_key_ = false;
    } else if (obu->type == ObuType::TileGroup || obu->type == ObuType::RedundantFrameHeader) {
      if (frames.empty()) return false;
      frames.back().size = end - frames.back().offset;
    } else if (obu->type == ObuType::SequenceHeader || obu->type == ObuType::Metadata) {
      references.sets_state = true;
    } else if (obu->type != ObuType::TemporalDelimiter && obu->type != ObuType::Padding) {
      return false;
    }
  }
  return shown && rest.empty();
}

}  // namespace surereel::detail::av1
