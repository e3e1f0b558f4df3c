// Field names and their order are those of ITU-T H.264, clause 7.3 and annex D.

#include <algorithm>
#include <array>

#include "bitstream/syntax.h"

namespace surereel::detail {
namespace {

enum H264Unit : std::uint8_t { kSlice = 1, kIdrSlice = 5, kSei = 6, kSps = 7, kPps = 8 };

void skip_scaling_list(BitReader& bits, int size) {
  std::int64_t scale = 8;
  for (int i = 0; i < size && scale != 0; ++i) {
    const auto code = static_cast<std::int64_t>(bits.golomb());
    scale = (scale + (code % 2 == 1 ? (code + 1) / 2 : -code / 2)) % 256;
  }
}

void read_h264_sps(ByteSpan payload, SequenceFacts& sequence) {
  constexpr std::uint64_t kBaseline = 66;
  constexpr std::array<std::uint64_t, 3> kWithoutChromaFormat{kBaseline, 77, 88};
  const std::vector<std::uint8_t> bytes = unescaped(payload, 1024);
  BitReader bits(bytes);
  const std::uint64_t profile = bits.read(8);
  bits.skip(16);
  bits.golomb();  // seq_parameter_set_id
  if (std::ranges::count(kWithoutChromaFormat, profile) == 0) {
    const bool chroma_444 = bits.golomb() == 3;
    bits.skip(chroma_444 ? 1 : 0);
    bits.golomb();  // the two bit depths
    bits.golomb();
    bits.skip(1);
    const int lists = !bits.flag() ? 0 : chroma_444 ? 12 : 8;
    for (int i = 0; i < lists; ++i) {
      if (bits.flag()) skip_scaling_list(bits, i < 6 ? 16 : 64);
    }
  }
  bits.golomb();  // log2_max_frame_num_minus4
  const std::uint64_t order_type = bits.golomb();
  if (order_type == 0) bits.golomb();
  if (order_type == 1) {
    bits.skip(1);
    bits.golomb();
    bits.golomb();
    for (std::uint64_t i = std::min<std::uint64_t>(bits.golomb(), 255); i > 0; --i) bits.golomb();
  }
  bits.golomb();  // max_num_ref_frames
  bits.skip(1);
  bits.golomb();  // the width and the height
  bits.golomb();
  sequence.may_have_fields = !bits.flag() || bits.overran();
  sequence.may_reorder = (order_type != 2 && profile != kBaseline) || bits.overran();
}

/// Notes the encoder's signature, and returns whether the picture is an immediate recovery point.
bool read_h264_sei(const Unit& unit, PacketFacts& facts) {
  constexpr std::size_t kUnregistered = 5;
  constexpr std::size_t kRecoveryPoint = 6;
  const std::vector<std::uint8_t> bytes = unescaped(unit.body.subspan(1), 4096);
  std::size_t at = 0;
  const auto number = [&] {
    std::size_t sum = 0;
    while (at < bytes.size() && bytes[at] == 0xFF) sum += bytes[at++];
    return at < bytes.size() ? sum + bytes[at++] : sum;
  };
  bool recovers = false;
  bool signed_by_encoder = false;
  while (at + 2 < bytes.size()) {
    const std::size_t type = number();
    const std::size_t size = number();
    signed_by_encoder = signed_by_encoder || type == kUnregistered;
    // recovery_frame_cnt is 0, and exact_match_flag is set
    recovers = recovers || (type == kRecoveryPoint && at < bytes.size() && bytes[at] >= 0xC0);
    at += size;
  }
  if (signed_by_encoder) facts.signatures.push_back(unit.framed);
  return recovers;
}

}  // namespace

int read_avc_record(ByteSpan record, SequenceFacts& sequence) {
  constexpr std::size_t kFirstSps = 8;
  if (record.size() > kFirstSps + 1 && (record[5] & 0x1FU) > 0) {
    read_h264_sps(record.subspan(kFirstSps + 1), sequence);
  }
  return record.size() > 4 ? (record[4] & 3) + 1 : 4;
}

PacketFacts inspect_h264(const std::vector<Unit>& units, SequenceFacts& sequence) {
  PacketFacts facts;
  facts.disposable = true;
  bool recovers = false;
  bool intra = true;
  bool has_sps = false;
  for (const Unit& unit : units) {
    const unsigned type = unit.body[0] & 0x1FU;
    if (type == kSlice || type == kIdrSlice) {
      BitReader bits(unit.body.subspan(1));
      if (bits.golomb() == 0) ++facts.pictures;  // first_mb_in_slice
      const bool intra_slice = bits.golomb() % 5 == 2;
      // The second field of a keyframe may be predicted from the first.
      intra = intra && (intra_slice || facts.pictures > 1);
      facts.resets_order = facts.resets_order || type == kIdrSlice;
      facts.disposable = facts.disposable && (unit.body[0] & 0x60U) == 0;
    } else if (type == kSei) {
      recovers = read_h264_sei(unit, facts) || recovers;
    } else if (type == kSps || type == kPps) {
      facts.headers.push_back(unit.framed);
      if (type == kSps) read_h264_sps(unit.body.subspan(1), sequence);
      has_sps = has_sps || type == kSps;
      facts.self_sufficient = facts.self_sufficient || (has_sps && type == kPps);
    } else if (type >= 2 && type <= 4) {
      facts.irregular = true;  // data partitioning
      facts.disposable = false;
    }
  }
  facts.entry = facts.pictures > 0 && (facts.resets_order || (recovers && intra));
  return facts;
}

}  // namespace surereel::detail
