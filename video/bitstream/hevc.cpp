// Field names and their order are those of ITU-T H.265, clause 7.3.

#include <algorithm>

#include "bitstream/syntax.h"

namespace surereel::detail {
namespace {

enum HevcUnit : std::uint8_t {
  kLastSubLayerNonReference = 14,
  kFirstBla = 16,
  kFirstIdr = 19,
  kCra = 21,
  kLastSliceType = 31,
  kHevcVps = 32,
  kHevcSps = 33,
  kHevcPps = 34,
  kEndOfSequence = 36,
  kEndOfBitstream = 37,
};

void read_hevc_sps(ByteSpan payload, SequenceFacts& sequence) {
  const std::vector<std::uint8_t> bytes = unescaped(payload, 256);
  BitReader bits(bytes);
  bits.skip(4);
  const auto top_layer = static_cast<int>(bits.read(3));
  bits.skip(1 + 96);  // the general profile, tier and level
  std::size_t sub_layer_bits = 0;
  for (int layer = 0; layer < top_layer; ++layer) {
    sub_layer_bits += bits.flag() ? 88 : 0;
    sub_layer_bits += bits.flag() ? 8 : 0;
  }
  bits.skip(sub_layer_bits + (top_layer > 0 ? 2 * (8 - top_layer) : 0));
  bits.golomb();  // sps_seq_parameter_set_id
  if (bits.golomb() == 3) bits.skip(1);
  bits.golomb();  // the width and the height
  bits.golomb();
  // The conformance window if there is one, the two bit depths, and the order count's width.
  for (int codes = (bits.flag() ? 4 : 0) + 3; codes > 0; --codes) bits.golomb();
  std::uint64_t reordered = 0;
  for (int layer = bits.flag() ? 0 : top_layer; layer <= top_layer; ++layer) {
    bits.golomb();
    reordered = bits.golomb();
    bits.golomb();
  }
  // HEVC codes each field as a picture of its own, and FFmpeg gives it as one.
  sequence = {reordered > 0 || bits.overran(), false, top_layer};
}

}  // namespace

int read_hevc_record(ByteSpan record, SequenceFacts& sequence) {
  constexpr std::size_t kArrays = 23;
  if (record.size() < kArrays) return 4;
  for (ByteSpan rest = record.subspan(kArrays); rest.size() >= 3;) {
    const unsigned type = rest[0] & 0x3FU;
    std::uint64_t count = big_endian(rest.subspan(1, 2));
    for (rest = rest.subspan(3); count > 0 && rest.size() >= 2; --count) {
      const std::size_t size = std::min<std::size_t>(big_endian(rest.first(2)), rest.size() - 2);
      const bool base_layer = size > 2 && (big_endian(rest.subspan(2, 2)) & 0x1F8U) == 0;
      if (type == kHevcSps && base_layer) read_hevc_sps(rest.subspan(4, size - 2), sequence);
      rest = rest.subspan(2 + size);
    }
  }
  return (record[21] & 3) + 1;
}

PacketFacts inspect_hevc(const std::vector<Unit>& units, SequenceFacts& sequence) {
  PacketFacts facts;
  facts.disposable = true;
  bool has_sps = false;
  for (const Unit& unit : units) {
    BitReader bits(unit.body);
    bits.skip(1);
    const std::uint64_t type = bits.read(6);
    const bool base_layer = bits.read(6) == 0;
    const int temporal_layer = static_cast<int>(bits.read(3)) - 1;
    if (type >= kHevcVps && type <= kHevcPps) {
      facts.headers.push_back(unit.framed);
      if (type == kHevcSps && base_layer && !bits.overran()) {
        read_hevc_sps(unit.body.subspan(2), sequence);
      }
      has_sps = has_sps || type == kHevcSps;
      facts.self_sufficient = facts.self_sufficient || (has_sps && type == kHevcPps);
    } else if (type == kEndOfSequence || type == kEndOfBitstream) {
      facts.irregular = true;
      facts.disposable = false;
    } else if (type <= kLastSliceType && !base_layer) {
      facts.disposable = false;
    } else if (type <= kLastSliceType) {
      if (bits.flag()) ++facts.pictures;  // first_slice_segment_in_pic_flag
      facts.disposable = facts.disposable && type <= kLastSubLayerNonReference && type % 2 == 0 &&
                         temporal_layer == sequence.top_layer;
      if (type >= kFirstBla && type <= kCra) {
        facts.entry = true;
        facts.resets_order = type != kCra;
        // A broken link drops its leading pictures, and no_output_of_prior_pics_flag earlier ones.
        facts.irregular = facts.irregular || type < kFirstIdr || (type != kCra && bits.flag());
      }
    }
  }
  return facts;
}

}  // namespace surereel::detail
