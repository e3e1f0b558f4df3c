#include "convert/cpu/kernels/exercises.h"

#include <algorithm>

#include "convert/cpu/kernels/elements.h"
#include "convert/cpu/kernels/tone_map.h"

namespace surereel::kernels {
namespace {

using std::int16_t;
using std::uint16_t;
using std::uint8_t;

/// Rows with a random gap between them, in either order, and nothing after the last.
struct Rows {
  std::byte* first;
  std::ptrdiff_t stride;
};

template <class T>
Rows rows(Workspace& space, int count, int width, bool written) {
  const std::ptrdiff_t stride = width + space.number(0, 9);
  const std::ptrdiff_t last = (count - 1) * stride;
  T* start = written ? space.output<T>(last + width) : space.input<T>(last + width);
  const bool upwards = space.number(0, 1) == 1;
  return {reinterpret_cast<std::byte*>(upwards ? start + last : start),
          (upwards ? -stride : stride) * std::ptrdiff_t{sizeof(T)}};
}

/// Their magnitudes sum to less than 2, as a filter's do.
int16_t* weights(Workspace& space, int filters, int taps) {
  auto* all = space.input<int16_t>(static_cast<std::size_t>(filters) * taps);
  const int most = (3 << kFilterBits) / 2 / taps;
  std::generate_n(all, filters * taps, [&] { return space.number(-most / 4, most); });
  return all;
}

/// Some sums fall within the bounds, and some beyond each.
Mixer mixer(Workspace& space, float input_size, float low, float high) {
  const auto gain = [&] { return space.real(-0.5F, 0.5F) * (high - low) / input_size; };
  return {{gain(), gain(), gain()}, space.real(low, high), low, high};
}

Three<Mixer> mixers(Workspace& space, float input_size, float low, float high) {
  return {mixer(space, input_size, low, high), mixer(space, input_size, low, high),
          mixer(space, input_size, low, high)};
}

Three<const int16_t*> three_rows(Workspace& space, int width) {
  return {space.input<int16_t>(width), space.input<int16_t>(width), space.input<int16_t>(width)};
}

template <class T>
Three<T*> channels(Workspace& space, int width, Arrangement shape) {
  if (shape != Arrangement::Planar) {
    return {space.output<T>(shape == Arrangement::Packed ? 3 * width : width)};
  }
  return {space.output<T>(width), space.output<T>(width), space.output<T>(width)};
}

template <class T, bool HalfChroma, bool Packed>
Call rgb8(Workspace& space, Area area) {
  const int chroma = HalfChroma ? (area.width + 1) / 2 : area.width;
  const auto row = [&](int width) {
    return reinterpret_cast<const std::byte*>(space.input<T>(width));
  };
  const Three<const std::byte*> in{row(area.width), row(chroma), row(chroma)};
  const auto pick = [&](int low, int high) {
    return static_cast<int16_t>(space.number(low, high));
  };
  const Rgb8Matrix matrix{static_cast<uint16_t>(pick(16384, 19100)),
                          pick(-1200, 32),
                          pick(11000, 18000),
                          pick(-7000, -1300),
                          pick(-7000, -1300),
                          pick(11000, 18000),
                          sizeof(T) == 1 ? 8 : space.number(9, 16)};
  const auto out =
      channels<uint8_t>(space, area.width, Packed ? Arrangement::Packed : Arrangement::Planar);
  return [=](const Kernels& k) {
    k.rgb8.row[sizeof(T) - 1][HalfChroma][Packed](in, matrix, area.width, out);
  };
}

template <bool Packed>
Call rgb8_to_420(Workspace& space, Area area) {
  const int width = (area.width + 1) / 2 * 2;
  RowPair pair;
  Yuv8Matrix matrix{.luma_offset = static_cast<uint16_t>(space.number(128, 4224))};
  for (int row = 0; row < 2; ++row) {
    for (int c = 0; c < (Packed ? 1 : 3); ++c) {
      pair.rgb[row][c] = space.input<uint8_t>(Packed ? 3 * width : width);
    }
    pair.luma[row] = space.output<uint8_t>(width);
    pair.chroma[row] = space.output<uint8_t>(width / 2);
    const int part = space.number(0, 1 << 14);
    matrix.chroma[row] = {static_cast<int16_t>(-part), static_cast<int16_t>(part - (1 << 14)),
                          1 << 14};
  }
  for (uint16_t& gain : matrix.luma) gain = space.number(0, 20000);
  matrix.luma[1] += space.number(0, 60000 - matrix.luma[0] - matrix.luma[1] - matrix.luma[2]);
  return [=](const Kernels& k) { k.rgb8.to_420[Packed](pair, matrix, width); };
}

template <class T, bool Quickly>
Call blend_rows(Workspace& space, Area area) {
  const int taps = area.height;
  const Rows in = rows<T>(space, taps, area.width, false);
  const RowBlend blend{in.first, in.stride, weights(space, 1, taps), taps,
                       sizeof(T) == 1 ? 8 : space.number(9, 16)};
  auto* out = space.output<int16_t>(area.width);
  return [=](const Kernels& k) {
    (Quickly ? k.resize.blend_rows_quickly : k.resize.blend_rows[sizeof(T) - 1])(blend, area.width,
                                                                                 out);
  };
}

/// With no `Taps`, the height sets their number.
template <int Taps>
Call blend_columns(Workspace& space, Area area) {
  const int taps = Taps != 0 ? Taps : 2 * area.height;
  const int pairs = (area.width + taps) / 2;
  const int count = (area.width + 15) / 16;
  const auto* strip = space.input<int16_t>(static_cast<std::size_t>(pairs) * 2 * kStripRows);
  int* first = space.input<int>(count);
  std::generate_n(first, count, [&] { return 2 * space.number(0, pairs - taps / 2); });
  const ColumnBlend blend{first, weights(space, count, taps), taps, count};
  const Rows out = rows<int16_t>(space, count, kStripRows, true);
  return [=](const Kernels& k) { k.resize.blend_columns(strip, blend, out.first, out.stride); };
}

template <class T>
Call transpose(Workspace& space, Area area) {
  const int length = (area.width + 7) / 8;
  const Rows in = rows<T>(space, length, 4 * area.height - 1, false);
  const Rows out = rows<T>(space, 4 * area.height - 1, length, true);
  return [=](const Kernels& k) {
    k.move.transpose[sizeof(T) / 2](in.first, in.stride, length, 4 * area.height - 1, out.first,
                                    out.stride);
  };
}

template <class T>
Call mirror(Workspace& space, Area area) {
  const Rows in = rows<T>(space, 1, area.width, false);
  const Rows out = rows<T>(space, 1, area.width, true);
  return [=](const Kernels& k) { k.move.mirror[sizeof(T) - 1](in.first, area.width, out.first); };
}

template <class T, int Copies>
Call widen(Workspace& space, Area area) {
  const Rows in = rows<T>(space, 1, area.width, false);
  const auto bias = static_cast<uint16_t>(space.number(0, 65535));
  auto* out = space.output<int16_t>(area.width * Copies);
  return [=](const Kernels& k) {
    k.move.widen[sizeof(T) - 1][Copies - 1](in.first, area.width, bias, out);
  };
}

template <int Step>
Call split(Workspace& space, Area area) {
  const auto* in = space.input<uint8_t>(Step * area.width);
  std::array<uint8_t*, 4> out{};
  for (int c = 0; c < Step; ++c) out[c] = space.output<uint8_t>(area.width);
  return [=](const Kernels& k) { k.move.split[Step - 3](in, area.width, out); };
}

Call interleave(Workspace& space, Area area) {
  Three<const uint8_t*> in{};
  for (auto& row : in) row = space.input<uint8_t>(area.width);
  auto* out = space.output<uint8_t>(3 * area.width);
  return [=](const Kernels& k) { k.move.interleave(in, area.width, out); };
}

Call store_row(Workspace& space, Area area, DType type, Arrangement shape, Three<std::byte*> out) {
  const auto in = three_rows(space, area.width);
  // From float16's subnormals to beyond its greatest value.
  const float size = static_cast<float>(1LL << space.number(0, 35)) / (1 << 17);
  const Three<Mixer> mix = type == DType::UInt8    ? mixers(space, 32768, 0, 255)
                           : type == DType::UInt16 ? mixers(space, 32768, 0, 65535)
                                                   : mixers(space, 32768, -size, size);
  return [=](const Kernels& k) {
    k.store.row[static_cast<int>(type)][static_cast<int>(shape)](in, mix, area.width, out);
  };
}

template <DType Type, Arrangement Shape>
Call store(Workspace& space, Area area) {
  const auto [a, b, c] = channels<Element<Type>>(space, area.width, Shape);
  return store_row(space, area, Type, Shape,
                   {reinterpret_cast<std::byte*>(a), reinterpret_cast<std::byte*>(b),
                    reinterpret_cast<std::byte*>(c)});
}

template <bool Hlg, bool Sparse>
Call tone(Workspace& space, Area area) {
  ToneMap map{Hlg, mixers(space, 32768, 0, 1)};
  for (int c = 0; c < 3; ++c) {
    map.luminance[c] = space.real(0, 1);
    map.gamut[c] = {space.real(-0.6F, 0.1F), space.real(-0.6F, 0.1F)};
    if (Sparse) map.signal[c].gain[0] = map.signal[0].gain[0];
  }
  if (Sparse) map.signal[0].gain[1] = map.signal[2].gain[2] = 0;
  const auto in = three_rows(space, area.width);
  const auto out = channels<int16_t>(space, area.width, Arrangement::Planar);
  return [=](const Kernels& k) { k.tone.row(in, map, area.width, out); };
}

template <Arrangement Shape>
Call narrow(Workspace& space, Area area) {
  const auto in = three_rows(space, area.width);
  const auto out = channels<uint8_t>(space, area.width, Shape);
  return
      [=](const Kernels& k) { k.tone.narrow[Shape == Arrangement::Packed](in, area.width, out); };
}

using enum Arrangement;
using enum DType;

constexpr auto kExercises = std::to_array<Exercise>({
    {"rgb8/444_planar", rgb8<uint8_t, false, false>},
    {"rgb8/444_packed", rgb8<uint8_t, false, true>},
    {"rgb8/420_planar", rgb8<uint8_t, true, false>},
    {"rgb8/420_packed", rgb8<uint8_t, true, true>},
    {"rgb8/444_planar_deep", rgb8<uint16_t, false, false>},
    {"rgb8/444_packed_deep", rgb8<uint16_t, false, true>},
    {"rgb8/420_planar_deep", rgb8<uint16_t, true, false>},
    {"rgb8/420_packed_deep", rgb8<uint16_t, true, true>},
    {"rgb8/to_420_planar", rgb8_to_420<false>},
    {"rgb8/to_420_packed", rgb8_to_420<true>},
    {"resize/blend_rows_8", blend_rows<uint8_t, false>},
    {"resize/blend_rows_16", blend_rows<uint16_t, false>},
    {"resize/blend_rows_quickly", blend_rows<uint8_t, true>},
    {"resize/blend_columns_4", blend_columns<4>},
    {"resize/blend_columns_6", blend_columns<6>},
    {"resize/blend_columns_8", blend_columns<8>},
    {"resize/blend_columns", blend_columns<0>},
    {"move/transpose_8", transpose<uint8_t>},
    {"move/transpose_16", transpose<uint16_t>},
    {"move/transpose_32", transpose<std::uint32_t>},
    {"move/mirror_8", mirror<uint8_t>},
    {"move/mirror_16", mirror<uint16_t>},
    {"move/widen_8", widen<uint8_t, 1>},
    {"move/widen_8_twice", widen<uint8_t, 2>},
    {"move/widen_16", widen<uint16_t, 1>},
    {"move/widen_16_twice", widen<uint16_t, 2>},
    {"move/split_3", split<3>},
    {"move/split_4", split<4>},
    {"move/interleave", interleave},
    {"store/uint8_planar", store<UInt8, Planar>},
    {"store/uint8_packed", store<UInt8, Packed>},
    {"store/uint8_single", store<UInt8, Single>},
    {"store/uint16_planar", store<UInt16, Planar>},
    {"store/uint16_packed", store<UInt16, Packed>},
    {"store/uint16_single", store<UInt16, Single>},
    {"store/float32_planar", store<Float32, Planar>},
    {"store/float32_packed", store<Float32, Packed>},
    {"store/float32_single", store<Float32, Single>},
    {"store/float16_planar", store<Float16, Planar>},
    {"store/float16_packed", store<Float16, Packed>},
    {"store/float16_single", store<Float16, Single>},
    {"store/bfloat16_planar", store<BFloat16, Planar>},
    {"store/bfloat16_packed", store<BFloat16, Packed>},
    {"store/bfloat16_single", store<BFloat16, Single>},
    {"tone/pq", tone<false, true>},
    {"tone/hlg", tone<true, true>},
    {"tone/pq_any_matrix", tone<false, false>},
    {"tone/hlg_any_matrix", tone<true, false>},
    {"tone/narrow_planar", narrow<Planar>},
    {"tone/narrow_packed", narrow<Packed>},
});

}  // namespace

std::span<const Exercise> exercises() { return kExercises; }

}  // namespace surereel::kernels
