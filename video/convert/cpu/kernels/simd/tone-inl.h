namespace surereel::kernels::HWY_NAMESPACE {
namespace {

HWY_INLINE F32 splat(float value) { return hn::Set(kF32, value); }
HWY_INLINE I16 splat(int value) { return hn::Set(kI16, static_cast<std::int16_t>(value)); }
HWY_INLINE F32 greater(F32 a, F32 b) { return hn::Max(a, b); }
HWY_INLINE I16 greater(I16 a, I16 b) { return hn::Max(a, b); }
HWY_INLINE I16 lesser(I16 a, I16 b) { return hn::Min(a, b); }
HWY_INLINE I16 times(I16 a, I16 b) { return hn::MulFixedPoint15(a, b); }
HWY_INLINE I16 saturated_sum(I16 a, I16 b) { return hn::SaturatedAdd(a, b); }
HWY_INLINE I16 zero_if_equal(I16 a, I16 b, I16 value) { return hn::IfThenZeroElse(a == b, value); }
template <int Bits>
HWY_INLINE I16 shifted_left(I16 value) {
  return hn::ShiftLeft<Bits>(value);
}

#define SUREREEL_CURVE HWY_INLINE
#include "convert/cpu/kernels/tone_curves-inl.h"
#undef SUREREEL_CURVE

constexpr int kFloats = kBytes / 4;
constexpr int kWords = kBytes / 2;
constexpr int kBatch = 256;

/// A pixel's steps are one long chain, and a CPU looks too few instructions ahead to overlap such
/// chains. So each step is a pass over a batch. `count` is a multiple of `kWords`.
///
/// `Sparse` is for the usual matrices, in which red has no Cb, blue no Cr, and luma one gain.
template <bool Hlg, bool Sparse>
HWY_INLINE void tone_batch(const Three<const std::int16_t*> in, const ToneMap map, const int count,
                           const Three<std::int16_t*> out) {
  HWY_ALIGN Three<std::array<float, kBatch>> light;
  // Red, green and blue; then luminance, which becomes the gain; and the brightest.
  HWY_ALIGN std::array<std::array<std::int16_t, kBatch>, 5> logs;
  const auto light_at = [&](int i) HWY_ATTR {
    return Pixels{load(kF32, &light[0][i]), load(kF32, &light[1][i]), load(kF32, &light[2][i])};
  };

  for (int i = 0; i < count; i += kFloats) {
    const Pixels codes = load_pixels(in, i);
#pragma GCC unroll 3
    for (int c = 0; c < 3; ++c) {
      const Mixer& mixer = map.signal[c];
      const F32 luma = codes.a * splat(map.signal[Sparse ? 0 : c].gain[0]) + splat(mixer.bias);
      const F32 cb = codes.b * splat(mixer.gain[1]);
      const F32 cr = codes.c * splat(mixer.gain[2]);
      const F32 sum = luma + (Sparse && c == 0 ? cr : Sparse && c == 2 ? cb : cb + cr);
      const F32 signal = hn::Min(hn::Max(sum, splat(0.0F)), splat(1.0F));
      store(Hlg ? signal : hn::Sqrt(signal), &light[c][i]);
    }
  }
  for (auto& channel : light) {
    for (int i = 0; i < count; i += kFloats) {
      const F32 signal = load(kF32, &channel[i]);
      store(Hlg ? decode_hlg(signal) : decode_pq(signal), &channel[i]);
    }
  }
  for (int i = 0; i < count; i += kWords) {
    const Pixels lower = light_at(i);
    const Pixels upper = light_at(i + kFloats);
    const auto store_log = [&](int row, const auto& light_of) HWY_ATTR {
      const auto rough = [&](const Pixels& p) HWY_ATTR {
        return hn::ShiftRight<LogScale<Hlg>::kShift>(hn::BitCast(kI32, light_of(p))) -
               hn::Set(kI32, LogScale<Hlg>::kBias);
      };
      store(narrow_in_order(rough(lower), rough(upper)), &logs[row][i]);
    };
    store_log(0, [&](const Pixels& p) HWY_ATTR { return regamut(map.gamut[0], p.a, p.b, p.c); });
    store_log(1, [&](const Pixels& p) HWY_ATTR { return regamut(map.gamut[1], p.b, p.c, p.a); });
    store_log(2, [&](const Pixels& p) HWY_ATTR { return regamut(map.gamut[2], p.c, p.a, p.b); });
    store_log(3, [&](const Pixels& p)
                     HWY_ATTR { return Hlg ? weigh(map.luminance, p.a, p.b, p.c) : splat(0.0F); });
    store_log(4, [&](const Pixels& p) HWY_ATTR { return greater(greater(p.a, p.b), p.c); });
  }
  for (int i = 0; i < count; i += kWords) {
    store(sdr_gain<Hlg>(load(kI16, &logs[3][i]), load(kI16, &logs[4][i])), &logs[3][i]);
  }
  for (int c = 0; c < 3; ++c) {
    for (int i = 0; i < count; i += kWords) {
      store(encode_sdr(load(kI16, &logs[c][i]), load(kI16, &logs[3][i])), out[c] + i);
    }
  }
}

template <bool Hlg, bool Sparse>
void tone_batches(const Three<const std::int16_t*>& in, const ToneMap& map, int width,
                  const Three<std::int16_t*>& out) {
  for (int done = 0; done < width;) {
    const int x = std::min(done, width - kWords);
    const int count = std::min(kBatch, (width - x) / kWords * kWords);
    tone_batch<Hlg, Sparse>({in[0] + x, in[1] + x, in[2] + x}, map, count,
                            {out[0] + x, out[1] + x, out[2] + x});
    done = x + count;
  }
}

void tone_row(Three<const std::int16_t*> in, const ToneMap& map, int width,
              Three<std::int16_t*> out) {
  if (width < kWords) return kNarrower.tone.row(in, map, width, out);
  const auto& [red, green, blue] = map.signal;
  if (red.gain[1] == 0 && blue.gain[2] == 0 && red.gain[0] == green.gain[0] &&
      red.gain[0] == blue.gain[0]) {
    return (map.hlg ? tone_batches<true, true> : tone_batches<false, true>)(in, map, width, out);
  }
  (map.hlg ? tone_batches<true, false> : tone_batches<false, false>)(in, map, width, out);
}

template <bool Packed>
void narrow_row(Three<const std::int16_t*> in, int width, Three<std::uint8_t*> out) {
  if (width < kBytes / 2) return kNarrower.tone.narrow[Packed](in, width, out);
  const hn::Half<hn::ScalableTag<std::uint8_t>> half;
  cover<kBytes / 2>(width, [&](std::ptrdiff_t x) HWY_ATTR {
    const auto channel = [&](int c) HWY_ATTR {
      return hn::DemoteTo(half, hn::MulFixedPoint15(load(kI16, in[c] + x), hn::Set(kI16, 255)));
    };
    if constexpr (Packed) {
      hn::StoreInterleaved3(channel(0), channel(1), channel(2), half, out[0] + 3 * x);
    } else {
      for (int c = 0; c < 3; ++c) store(channel(c), out[c] + x);
    }
  });
}

constexpr ToneKernels kTone{tone_row, {narrow_row<false>, narrow_row<true>}};

}  // namespace
}  // namespace surereel::kernels::HWY_NAMESPACE
