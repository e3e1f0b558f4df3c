#include "bitstream/hevc_headers.h"

#include <algorithm>
#include <bit>

#include "bitstream/units.h"
#include "bitstream/vui.h"

namespace surereel::detail::hevc {
namespace {

std::vector<std::uint8_t> payload_of(ByteSpan unit, std::size_t most) {
  return unescaped(unit.subspan(std::min<std::size_t>(2, unit.size())), most);
}

/// An index into `count` things, in as few bits as will do. Null if it is past the last.
template <class T>
const T* read_choice(BitReader& bits, const std::vector<T>& things) {
  if (things.empty()) return nullptr;
  const std::uint64_t index = bits.read(static_cast<int>(std::bit_width(things.size() - 1)));
  return index < things.size() ? &things[index] : nullptr;
}

void skip_profiles(BitReader& bits, int top_layer) {
  bits.skip(96);
  std::size_t sub_layer_bits = 0;
  for (int layer = 0; layer < top_layer; ++layer) {
    sub_layer_bits += bits.flag() ? 88 : 0;
    sub_layer_bits += bits.flag() ? 8 : 0;
  }
  bits.skip(sub_layer_bits + (top_layer > 0 ? 2 * (8 - top_layer) : 0));
}

void skip_scaling_lists(BitReader& bits) {
  for (int size = 0; size < 4; ++size) {
    for (int matrix = 0; matrix < (size == 3 ? 2 : 6); ++matrix) {
      bits.skip_golombs(!bits.flag() ? 1 : size == 0 ? 16 : size == 1 ? 64 : 65);
    }
  }
}

/// Those before the picture, nearest first, and then those after it.
References read_short_term_set(BitReader& bits, const std::vector<References>& earlier,
                               bool in_slice) {
  References set;
  if (earlier.empty() || !bits.flag()) {
    const int before = bits.golomb_up_to(16);
    const int after = bits.golomb_up_to(16);
    for (int i = 0; i < before + after; ++i) {
      const std::int64_t from = i == 0 || i == before ? 0 : set.back().order;
      const std::int64_t distance = bits.golomb_up_to(INT16_MAX) + 1;
      set.push_back({i < before ? from - distance : from + distance, bits.flag()});
    }
    return set;
  }
  const int back = in_slice ? bits.golomb_up_to(static_cast<int>(earlier.size()) - 1) : 0;
  References model = earlier[earlier.size() - 1 - back];
  model.emplace_back();
  const std::int64_t sign = bits.flag() ? -1 : 1;
  const std::int64_t shift = sign * (bits.golomb_up_to(INT16_MAX) + 1);
  for (const Reference& each : model) {
    const bool used = bits.flag();
    if ((used || bits.flag()) && each.order + shift != 0) set.push_back({each.order + shift, used});
  }
  std::ranges::sort(set, {},
                    [](Reference each) { return std::pair(each.order > 0, std::abs(each.order)); });
  return set;
}

Reference read_long_term(BitReader& bits, int order_bits) {
  return {static_cast<std::int64_t>(bits.read(order_bits)), bits.flag()};
}

/// False if the slice names a set that there is not.
bool read_references(BitReader& bits, Slice& slice) {
  const Sps& sps = *slice.sps;
  if (!bits.flag()) {
    slice.short_term = read_short_term_set(bits, sps.short_term_sets, true);
  } else if (const References* set = read_choice(bits, sps.short_term_sets)) {
    slice.short_term = *set;
  } else {
    return false;
  }
  if (!sps.long_term) return true;
  const int listed = sps.long_term->empty() ? 0 : bits.golomb_up_to(32);
  const int count = listed + bits.golomb_up_to(32);
  for (int i = 0; i < count; ++i) {
    const Reference* known = i < listed ? read_choice(bits, *sps.long_term) : nullptr;
    slice.long_term.push_back(known != nullptr ? *known : read_long_term(bits, sps.order_bits));
    if (bits.flag()) bits.golomb();  // delta_poc_msb_cycle_lt
  }
  return true;
}

}  // namespace

UnitHeader::UnitHeader(ByteSpan unit) {
  BitReader bits(unit);
  bits.skip(1);
  type = static_cast<int>(bits.read(6));
  base_layer = bits.read(6) == 0;
  temporal_layer = static_cast<int>(bits.read(3)) - 1;
}

std::optional<int> ParameterSets::read_sps(ByteSpan unit) {
  const std::vector<std::uint8_t> bytes = payload_of(unit, 8192);
  BitReader bits(bytes);
  Sps sps;
  bits.skip(4);
  sps.top_layer = static_cast<int>(bits.read(3));
  bits.skip(1);
  skip_profiles(bits, sps.top_layer);
  const int number = bits.golomb_up_to(15);
  sps.separate_planes = bits.golomb() == 3 && bits.flag();
  sps.size.width = bits.golomb_up_to(INT32_MAX);
  sps.size.height = bits.golomb_up_to(INT32_MAX);
  bits.skip_golombs(bits.flag() ? 6 : 2);  // the conformance window and the bit depths
  sps.order_bits = bits.golomb_up_to(12) + 4;
  for (int layer = bits.flag() ? 0 : sps.top_layer; layer <= sps.top_layer; ++layer) {
    bits.golomb();
    sps.most_reordered = bits.golomb();
    sps.facts.may_reorder = sps.most_reordered > 0;
    bits.golomb();
  }
  bits.skip_golombs(6);  // the sizes of blocks
  if (const bool scales = bits.flag(); scales && bits.flag()) skip_scaling_lists(bits);
  bits.skip(2);
  if (bits.flag()) {  // pcm_enabled_flag
    bits.skip(8);
    bits.skip_golombs(2);
    bits.skip(1);
  }
  for (int count = bits.golomb_up_to(64); count > 0; --count) {
    sps.short_term_sets.push_back(read_short_term_set(bits, sps.short_term_sets, false));
  }
  if (bits.flag()) {
    for (Reference& each : sps.long_term.emplace(bits.golomb_up_to(32))) {
      each = read_long_term(bits, sps.order_bits);
    }
  }
  bits.skip(2);
  if (bits.overran()) return std::nullopt;
  sps.facts.states_range = bits.flag() && read_vui(bits, sps.facts) != 0;
  // HEVC codes each field as a picture of its own, and FFmpeg gives it as one.
  sps.facts.may_have_fields = false;
  // FFmpeg drops its references at any change.
  sps.facts.identity = sps.facts.shape = hash_of(without_padding(unit));
  sequences_[number] = std::move(sps);
  return number;
}

std::optional<int> ParameterSets::read_pps(ByteSpan unit) {
  const std::vector<std::uint8_t> bytes = payload_of(unit, 16);
  BitReader bits(bytes);
  const int number = bits.golomb_up_to(63);
  const int sps = bits.golomb_up_to(15);
  bits.skip(1);
  const Pps pps{sps, bits.flag(), static_cast<int>(bits.read(3))};
  if (bits.overran()) return std::nullopt;
  pictures_[number] = pps;
  return number;
}

std::optional<Slice> ParameterSets::read_slice(ByteSpan unit) const {
  const std::vector<std::uint8_t> bytes =
      payload_of(unit, std::min<std::size_t>(192, kSlicePayloadHead));
  BitReader bits(bytes);
  Slice slice{UnitHeader(unit)};
  bits.skip(1);
  slice.discards_earlier = slice.unit.is_entry() && bits.flag();
  const auto pps = pictures_.find(bits.golomb_up_to(63));
  if (pps == pictures_.end() || !sequences_.contains(pps->second.sps)) return std::nullopt;
  slice.sps = &sequences_.at(pps->second.sps);
  bits.skip(pps->second.extra_bits);
  bits.golomb_up_to(2);  // slice_type
  slice.shown = !pps->second.has_output_flag || bits.flag();
  bits.skip(slice.sps->separate_planes ? 2 : 0);
  if (!slice.unit.is_idr()) {
    slice.order_low_bits = static_cast<std::int64_t>(bits.read(slice.sps->order_bits));
    if (!read_references(bits, slice)) return std::nullopt;
  }
  return bits.overran() ? std::nullopt : std::optional(std::move(slice));
}

}  // namespace surereel::detail::hevc
