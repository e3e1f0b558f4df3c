#include "bitstream/h264_headers.h"

#include <algorithm>

#include "bitstream/units.h"
#include "bitstream/vui.h"

namespace surereel::detail::h264 {
namespace {

void skip_scaling_list(BitReader& bits, int size) {
  std::int64_t scale = 8;
  for (int i = 0; i < size && scale != 0; ++i) scale = (scale + bits.signed_golomb()) % 256;
}

/// Returns the chroma format and the depths, as one number.
std::uint64_t read_sample_format(BitReader& bits, Sps& sps) {
  const std::uint64_t chroma = bits.golomb();
  sps.separate_planes = chroma == 3 && bits.flag();
  sps.has_chroma = chroma != 0 && !sps.separate_planes;
  const std::uint64_t depth = bits.golomb();
  bits.golomb();
  bits.skip(1);
  const int lists = !bits.flag() ? 0 : chroma == 3 ? 12 : 8;
  for (int i = 0; i < lists; ++i) {
    if (bits.flag()) skip_scaling_list(bits, i < 6 ? 16 : 64);
  }
  return chroma + 4 * depth;
}

void read_order_fields(BitReader& bits, Sps& sps) {
  sps.order_type = bits.golomb_up_to(2);
  if (sps.order_type == 0) sps.order_bits = bits.golomb_up_to(12) + 4;
  if (sps.order_type != 1) return;
  sps.has_order_deltas = !bits.flag();
  sps.non_reference_offset = bits.signed_golomb();
  bits.golomb();
  sps.order_cycle.resize(bits.golomb_up_to(255));
  for (std::int64_t& offset : sps.order_cycle) offset = bits.signed_golomb();
}

/// Returns whether there were any.
bool skip_hrd_parameters(BitReader& bits) {
  if (!bits.flag()) return false;
  const int schedules = bits.golomb_up_to(31) + 1;
  bits.skip(8);
  for (int i = 0; i < schedules; ++i) {
    bits.skip_golombs(2);
    bits.skip(1);
  }
  bits.skip(20);
  return true;
}

/// From after the VUI's colour tags.
std::optional<int> read_most_reordered(BitReader& bits) {
  if (bits.flag()) bits.skip_golombs(2);  // the chroma location
  if (bits.flag()) bits.skip(65);         // the timing
  const bool has_nal_hrd = skip_hrd_parameters(bits);
  const bool has_vcl_hrd = skip_hrd_parameters(bits);
  bits.skip(has_nal_hrd || has_vcl_hrd ? 2 : 1);
  if (!bits.flag()) return std::nullopt;  // bitstream_restriction_flag
  bits.skip(1);
  bits.skip_golombs(4);
  const int frames = bits.golomb_up_to(16);
  return bits.overran() ? std::nullopt : std::optional(frames);
}

/// From after redundant_pic_cnt to the marking of references.
void skip_prediction(BitReader& bits, int lists, const Sps& sps, const Pps& pps) {
  if (lists == 0) return;
  bits.skip(lists - 1);  // direct_spatial_mv_pred_flag
  std::array<int, 2> references = pps.references;
  if (bits.flag()) {
    for (int list = 0; list < lists; ++list) references.at(list) = bits.golomb_up_to(31) + 1;
  }
  for (int list = 0; list < lists; ++list) {
    if (!bits.flag()) continue;
    while (bits.golomb_up_to(3) != 3 && !bits.overran()) bits.golomb();
  }
  if (!pps.weighted.at(lists - 1)) return;
  bits.skip_golombs(sps.has_chroma ? 2 : 1);
  for (int i = references[0] + (lists == 2 ? references[1] : 0); i > 0; --i) {
    if (bits.flag()) bits.skip_golombs(2);
    if (sps.has_chroma && bits.flag()) bits.skip_golombs(4);
  }
}

bool marking_resets_counts(BitReader& bits) {
  if (!bits.flag()) return false;
  for (int operation = 0; (operation = bits.golomb_up_to(6)) != 0;) {
    if (operation == 5) return true;
    bits.skip_golombs(operation == 3 ? 2 : 1);
  }
  return false;
}

}  // namespace

std::optional<int> ParameterSets::read_sps(ByteSpan unit) {
  constexpr std::array<std::uint64_t, 3> kWithoutSampleFormat{66, 77, 88};
  const std::vector<std::uint8_t> bytes = unescaped(unit.subspan(1), 4096);
  BitReader bits(bytes);
  Sps sps;
  const bool plain = std::ranges::count(kWithoutSampleFormat, bits.read(8)) > 0;
  bits.skip(16);
  const int number = bits.golomb_up_to(31);
  std::size_t& shape = sps.facts.shape;
  const auto shapes = [&](std::uint64_t value) { shape = shape * 1'000'003 + value; };
  shapes(plain ? 1 : read_sample_format(bits, sps));
  sps.frame_num_bits = bits.golomb_up_to(12) + 4;
  read_order_fields(bits, sps);
  for (const int each : {sps.frame_num_bits, sps.order_type, sps.order_bits}) shapes(each);
  sps.intra_only = bits.golomb() == 0;  // max_num_ref_frames
  sps.gaps_allowed = bits.flag();
  shapes(bits.golomb());  // the width and the height
  shapes(bits.golomb());
  sps.facts.may_have_fields = !bits.flag();
  if (bits.overran()) return std::nullopt;
  sps.adaptive_fields = sps.facts.may_have_fields && bits.flag();
  bits.skip(1);
  if (bits.flag()) bits.skip_golombs(4);  // the crop
  const bool has_vui = bits.flag();
  shapes(has_vui ? read_vui(bits, sps.facts) : 0);
  if (has_vui) sps.most_reordered = read_most_reordered(bits);
  // Not by the profile, nor by the stated depth: encoders claim to have no reordering, and do.
  sps.facts.may_reorder = sps.order_type != 2;
  sps.facts.identity = hash_of(without_padding(unit));
  sequences_[number] = std::move(sps);
  return number;
}

std::optional<int> ParameterSets::read_pps(ByteSpan unit) {
  const std::vector<std::uint8_t> bytes = unescaped(unit.subspan(1), 64);
  BitReader bits(bytes);
  const int number = bits.golomb_up_to(255);
  Pps pps;
  pps.sps = bits.golomb_up_to(31);
  pps.cabac = bits.flag();
  pps.has_bottom_order = bits.flag();
  bits.golomb_up_to(0);  // FFmpeg does not decode slice groups
  for (int& count : pps.references) count = bits.golomb_up_to(31) + 1;
  pps.weighted = {bits.flag(), bits.read(2) == 1};
  bits.skip_golombs(3);
  bits.skip(2);
  pps.has_redundant_count = bits.flag();
  if (bits.overran()) return std::nullopt;
  pictures_[number] = pps;
  return number;
}

std::optional<Slice> ParameterSets::read_slice(ByteSpan unit) const {
  constexpr std::array<int, 5> kListsByType{1, 2, 0, 1, 0};
  Slice slice{.idr = (unit[0] & 0x1FU) == 5, .reference = (unit[0] & 0x60U) != 0};
  const std::vector<std::uint8_t> bytes =
      unescaped(unit.subspan(1), slice.reference ? kSlicePayloadHead : 48);
  BitReader bits(bytes);
  bits.golomb();
  const int lists = kListsByType.at(bits.golomb_up_to(9) % 5);
  const auto pps = pictures_.find(bits.golomb_up_to(255));
  if (pps == pictures_.end() || !sequences_.contains(pps->second.sps)) return std::nullopt;
  const Sps& sps = sequences_.at(pps->second.sps);
  slice.sps = &sps;
  slice.cabac = pps->second.cabac;
  slice.predicted = lists > 0;
  slice.bidirectional = lists == 2;
  bits.skip(sps.separate_planes ? 2 : 0);
  slice.frame_num = static_cast<std::int64_t>(bits.read(sps.frame_num_bits));
  slice.field = sps.facts.may_have_fields && bits.flag();
  slice.bottom = slice.field && bits.flag();
  if (slice.idr) bits.golomb();
  if (sps.order_type == 0 || sps.has_order_deltas) {
    slice.order_field = sps.has_order_deltas ? bits.signed_golomb()
                                             : static_cast<std::int64_t>(bits.read(sps.order_bits));
    if (pps->second.has_bottom_order && !slice.field) bits.golomb();
  }
  slice.redundant = pps->second.has_redundant_count && bits.golomb() > 0;
  if (bits.overran()) return std::nullopt;
  if (slice.reference && !slice.idr) {
    skip_prediction(bits, lists, sps, pps->second);
    slice.resets_counts = marking_resets_counts(bits);
  }
  return slice;
}

}  // namespace surereel::detail::h264
