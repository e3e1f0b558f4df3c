#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "convert/cpu/kernels/elements.h"
#include "convert/cpu/kernels/kernels.h"
#include "convert/cpu/kernels/tone_map.h"

namespace surereel::kernels {
namespace {

template <class T>
T read(const std::byte* row, std::ptrdiff_t index) {
  T value;
  std::memcpy(&value, row + index * std::ptrdiff_t{sizeof(T)}, sizeof(T));
  return value;
}

template <class T>
void write(std::byte* row, std::ptrdiff_t index, T value) {
  std::memcpy(row + index * std::ptrdiff_t{sizeof(T)}, &value, sizeof(T));
}

std::int16_t saturated(int value) { return std::clamp(value, -32768, 32767); }

template <class T, bool HalfChroma, bool Packed>
void rgb8_row(const Three<const std::byte*>& in, const Rgb8Matrix& matrix, int width,
              const Three<std::uint8_t*>& out) {
  const auto sample = [&](int plane, int x) -> int {
    return static_cast<std::uint16_t>(read<T>(in[plane], x) << (16 - matrix.depth));
  };
  const auto term = [](int chroma, int gain) { return ((chroma - 0x8000) * gain + 0x4000) >> 15; };
  for (int x = 0; x < width; ++x) {
    const int luma = ((sample(0, x) * matrix.luma_gain) >> 16) + matrix.offset;
    const int cb = sample(1, HalfChroma ? x / 2 : x);
    const int cr = sample(2, HalfChroma ? x / 2 : x);
    const Three<int> rgb{luma + term(cr, matrix.red_cr),
                         luma + term(cb, matrix.green_cb) + term(cr, matrix.green_cr),
                         luma + term(cb, matrix.blue_cb)};
    for (int c = 0; c < 3; ++c) {
      (Packed ? out[0][3 * x + c] : out[c][x]) = std::clamp(rgb[c] >> 6, 0, 255);
    }
  }
}

template <class T>
constexpr std::array kRgb8Rows{std::array{&rgb8_row<T, false, false>, &rgb8_row<T, false, true>},
                               std::array{&rgb8_row<T, true, false>, &rgb8_row<T, true, true>}};

template <bool Packed>
void rgb8_to_420(const RowPair& rows, const Yuv8Matrix& matrix, int width) {
  for (int block = 0; block < width / 2; ++block) {
    Three<int> sums{};
    for (int pixel = 0; pixel < 4; ++pixel) {
      const int x = 2 * block + pixel % 2;
      int luma = matrix.luma_offset;
      for (int c = 0; c < 3; ++c) {
        const int value = Packed ? rows.rgb[pixel / 2][0][3 * x + c] : rows.rgb[pixel / 2][c][x];
        luma += (value * matrix.luma[c]) >> 8;
        sums[c] += value;
      }
      rows.luma[pixel / 2][x] = luma >> 8;
    }
    for (int plane = 0; plane < 2; ++plane) {
      int chroma = (128 << 7) + 64;
      for (int c = 0; c < 3; ++c) chroma += (sums[c] * matrix.chroma[plane][c] + 512) >> 10;
      rows.chroma[plane][block] = std::min(chroma >> 7, 255);
    }
  }
}

template <class T>
void blend_rows(const RowBlend& blend, int width, std::int16_t* out) {
  for (int x = 0; x < width; ++x) {
    int sum = 1 << (blend.depth - 1);
    for (int tap = 0; tap < blend.taps; ++tap) {
      sum += read<T>(blend.first + tap * blend.stride, x) * blend.weights[tap];
    }
    out[x] = saturated(sum >> blend.depth);
  }
}

// Two adjacent samples are multiplied as one 16-bit word. That gives the second one's sum plus
// 1/256 of the first one's, which is then taken out.
void blend_rows_quickly(const RowBlend& blend, int width, std::int16_t* out) {
  for (int x = 0; x < width; x += 2) {
    const bool whole = x + 1 < width;
    int first = blend.taps / 2;
    int both = first;
    for (int tap = 0; tap < blend.taps; ++tap) {
      const std::byte* row = blend.first + tap * blend.stride;
      const int low = read<std::uint8_t>(row, x);
      const int high = whole ? read<std::uint8_t>(row, x + 1) : 0;
      first += (low * 256 * blend.weights[tap]) >> 16;
      both += ((high * 256 + low) * blend.weights[tap]) >> 16;
    }
    out[x] = static_cast<std::int16_t>(first);
    if (whole) out[x + 1] = static_cast<std::int16_t>(both - (out[x] >> 8));
  }
}

void blend_columns(const std::int16_t* strip, const ColumnBlend& blend, std::byte* out,
                   std::ptrdiff_t out_stride) {
  for (std::ptrdiff_t i = 0; i < blend.count; ++i) {
    for (int row = 0; row < kStripRows; ++row) {
      int sum = 1 << (kFilterBits - 1);
      for (int tap = 0; tap < blend.taps; ++tap) {
        const int column = blend.first[i] + tap;
        sum += strip[(column / 2 * kStripRows + row) * 2 + column % 2] *
               blend.weights[i * blend.taps + tap];
      }
      write(out + i * out_stride, row, saturated(sum >> kFilterBits));
    }
  }
}

template <class T>
void transpose(const std::byte* in, std::ptrdiff_t in_stride, int rows, int columns, std::byte* out,
               std::ptrdiff_t out_stride) {
  for (int y = 0; y < rows; ++y) {
    for (int x = 0; x < columns; ++x)
      write(out + x * out_stride, y, read<T>(in + y * in_stride, x));
  }
}

template <class T>
void mirror(const std::byte* in, int count, std::byte* out) {
  for (int x = 0; x < count; ++x) write(out, x, read<T>(in, count - 1 - x));
}

template <class T, int Copies>
void widen(const std::byte* in, int count, std::uint16_t bias, std::int16_t* out) {
  for (int x = 0; x < count * Copies; ++x) {
    out[x] = static_cast<std::int16_t>(read<T>(in, x / Copies) - bias);
  }
}

template <int Step>
void split(const std::uint8_t* in, int count, std::array<std::uint8_t*, 4> out) {
  for (int i = 0; i < count * Step; ++i) out[i % Step][i / Step] = in[i];
}

void interleave(Three<const std::uint8_t*> in, int count, std::uint8_t* out) {
  for (int i = 0; i < count * 3; ++i) out[i] = in[i % 3][i / 3];
}

float clamped(float value, const Mixer& mixer) {
  const float raised = value > mixer.low ? value : mixer.low;
  return raised < mixer.high ? raised : mixer.high;
}

float mix(const Three<float>& in, const Mixer& mixer) {
  return clamped(
      (in[0] * mixer.gain[0] + mixer.bias) + (in[1] * mixer.gain[1] + in[2] * mixer.gain[2]),
      mixer);
}

Three<float> mix(const Three<float>& in, const Three<Mixer>& mixers) {
  return {mix(in, mixers[0]), mix(in, mixers[1]), mix(in, mixers[2])};
}

Three<float> pixel(const Three<const std::int16_t*>& in, int x) {
  return {static_cast<float>(in[0][x]), static_cast<float>(in[1][x]), static_cast<float>(in[2][x])};
}

template <DType Type, Arrangement Shape>
void store_row(Three<const std::int16_t*> in, const Three<Mixer>& mixers, int width,
               Three<std::byte*> out) {
  for (int x = 0; x < width; ++x) {
    if constexpr (Shape == Arrangement::Single) {
      const float value = static_cast<float>(in[0][x]) * mixers[0].gain[0] + mixers[0].bias;
      write(out[0], x, to_element<Type>(clamped(value, mixers[0])));
    } else {
      constexpr bool kPacked = Shape == Arrangement::Packed;
      const Three<float> values = mix(pixel(in, x), mixers);
      for (int c = 0; c < 3; ++c) {
        write(out[kPacked ? 0 : c], kPacked ? 3 * x + c : x, to_element<Type>(values[c]));
      }
    }
  }
}

template <DType Type>
constexpr std::array kStoreRows{&store_row<Type, Arrangement::Planar>,
                                &store_row<Type, Arrangement::Packed>,
                                &store_row<Type, Arrangement::Single>};

using F32 = float;
using I16 = int;
auto splat(auto value) { return value; }
auto greater(auto a, auto b) { return a > b ? a : b; }
I16 lesser(I16 a, I16 b) { return std::min(a, b); }
I16 times(I16 a, I16 b) { return (a * b + (1 << 14)) >> 15; }
I16 saturated_sum(I16 a, I16 b) { return saturated(a + b); }
I16 zero_if_equal(I16 a, I16 b, I16 value) { return a == b ? 0 : value; }
template <int Bits>
I16 shifted_left(I16 value) {
  return static_cast<std::int16_t>(value << Bits);
}

#define SUREREEL_CURVE inline
#include "convert/cpu/kernels/tone_curves-inl.h"
#undef SUREREEL_CURVE

template <bool Hlg>
Three<I16> map_tone(Three<float> rgb, const ToneMap& map) {
  const auto rough_log = [](float light) {
    return saturated((std::bit_cast<std::int32_t>(light) >> LogScale<Hlg>::kShift) -
                     LogScale<Hlg>::kBias);
  };
  for (float& channel : rgb) channel = Hlg ? decode_hlg(channel) : decode_pq(std::sqrt(channel));
  const I16 gain = sdr_gain<Hlg>(rough_log(weigh(map.luminance, rgb[0], rgb[1], rgb[2])),
                                 rough_log(std::ranges::max(rgb)));
  Three<I16> sdr{};
  for (int c = 0; c < 3; ++c) {
    const float light = regamut(map.gamut[c], rgb[c], rgb[(c + 1) % 3], rgb[(c + 2) % 3]);
    sdr[c] = encode_sdr(rough_log(light), gain);
  }
  return sdr;
}

void tone_row(Three<const std::int16_t*> in, const ToneMap& map, int width,
              Three<std::int16_t*> out) {
  for (int x = 0; x < width; ++x) {
    const Three<I16> sdr =
        (map.hlg ? map_tone<true> : map_tone<false>)(mix(pixel(in, x), map.signal), map);
    for (int c = 0; c < 3; ++c) out[c][x] = static_cast<std::int16_t>(sdr[c]);
  }
}

template <bool Packed>
void narrow_row(Three<const std::int16_t*> in, int width, Three<std::uint8_t*> out) {
  for (int x = 0; x < width; ++x) {
    for (int c = 0; c < 3; ++c) {
      (Packed ? out[0][3 * x + c] : out[c][x]) = std::max(times(in[c][x], 255), 0);
    }
  }
}

}  // namespace

constinit const Kernels kReference{
    .rgb8 = {{kRgb8Rows<std::uint8_t>, kRgb8Rows<std::uint16_t>},
             {rgb8_to_420<false>, rgb8_to_420<true>}},
    .resize = {{blend_rows<std::uint8_t>, blend_rows<std::uint16_t>},
               blend_rows_quickly,
               blend_columns},
    .move = {{transpose<std::uint8_t>, transpose<std::uint16_t>, transpose<std::uint32_t>},
             {mirror<std::uint8_t>, mirror<std::uint16_t>},
             {{{widen<std::uint8_t, 1>, widen<std::uint8_t, 2>},
               {widen<std::uint16_t, 1>, widen<std::uint16_t, 2>}}},
             {split<3>, split<4>},
             interleave},
    .store = {{kStoreRows<DType::UInt8>, kStoreRows<DType::UInt16>, kStoreRows<DType::Float32>,
               kStoreRows<DType::Float16>, kStoreRows<DType::BFloat16>}},
    .tone = {tone_row, {narrow_row<false>, narrow_row<true>}},
};

}  // namespace surereel::kernels
