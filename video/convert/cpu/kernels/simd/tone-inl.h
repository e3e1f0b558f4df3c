namespace surereel::kernels::HWY_NAMESPACE {
namespace {

/// Two adjacent samples for each index. Hardware gathers take three times as long on Zen 3.
template <class D>
HWY_INLINE hn::Vec<D> load_neighbours(D d, const float* samples, const std::int32_t* index) {
  if constexpr (hn::MaxLanes(D()) == 2) {
    return hn::LoadU(d, samples + *index);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_neighbours(half, samples, index + hn::MaxLanes(half) / 2),
                       load_neighbours(half, samples, index));
  }
}

constexpr int kFloats = kBytes / 4;
/// Pixels go through each step in batches. One vector at a time would wait on every look-up.
constexpr int kBatch = 32;

/// Replaces each value with the curve's.
HWY_NOINLINE void look_up(const Curve& curve, float* values, int count) {
  constexpr int kSteps = 1 << Curve::kFractionBits;
  const auto place = [&](int i) HWY_ATTR {
    return hn::BitCast(kI32, load(kF32, values + i) + hn::Set(kF32, Curve::kShift)) -
           hn::Set(kI32, Curve::kFirstBits);
  };
  HWY_ALIGN std::array<std::int32_t, 3 * kBatch> index;
  for (int i = 0; i < count; i += kFloats) {
    store(hn::ShiftRight<Curve::kFractionBits>(place(i)), &index[i]);
  }
  for (int i = 0; i < count; i += kFloats) {
    const F32 fraction =
        hn::ConvertTo(kF32, place(i) & hn::Set(kI32, kSteps - 1)) * hn::Set(kF32, 1.0F / kSteps);
    const F32 lower = load_neighbours(kF32, curve.samples.data(), &index[i]);
    const F32 upper = load_neighbours(kF32, curve.samples.data(), &index[i + kFloats / 2]);
    const F32 below = hn::ConcatEven(kF32, upper, lower);
    store(below + (hn::ConcatOdd(kF32, upper, lower) - below) * fraction, values + i);
  }
}

void tone_batch(const Three<const std::int16_t*>& in, const ToneMap& map, std::ptrdiff_t x,
                const Three<std::int16_t*>& out) {
  HWY_ALIGN std::array<float, 3 * kBatch> rgb;
  HWY_ALIGN std::array<float, kBatch> shown;
  HWY_ALIGN std::array<float, kBatch> compression;
  const auto rgb_at = [&](int i) HWY_ATTR {
    return Pixels{load(kF32, &rgb[i]), load(kF32, &rgb[kBatch + i]),
                  load(kF32, &rgb[2 * kBatch + i])};
  };
  const auto mix_into_rgb = [&](const Pixels& pixels, const Three<Mixer>& mixers, int i) HWY_ATTR {
    for (int c = 0; c < 3; ++c) store(VectorMixer(mixers[c])(pixels), &rgb[c * kBatch + i]);
  };

  for (int i = 0; i < kBatch; i += kFloats) mix_into_rgb(load_pixels(in, x + i), map.signal, i);
  look_up(map.curves->decode, rgb.data(), 3 * kBatch);
  for (int i = 0; i < kBatch; i += kFloats) store(VectorMixer(map.luminance)(rgb_at(i)), &shown[i]);
  look_up(map.curves->display_gain, shown.data(), kBatch);
  for (int i = 0; i < kBatch; i += kFloats) {
    const Pixels light = rgb_at(i);
    const F32 peak = hn::Max(hn::Max(light.a, light.b), light.c) * load(kF32, &shown[i]);
    store(hn::Min(peak, hn::Set(kF32, 1)), &compression[i]);
  }
  look_up(map.curves->compression, compression.data(), kBatch);
  for (int i = 0; i < kBatch; i += kFloats) {
    const Pixels light = rgb_at(i);
    const F32 gain = load(kF32, &compression[i]) * load(kF32, &shown[i]);
    mix_into_rgb({light.a * gain, light.b * gain, light.c * gain}, map.gamut, i);
  }
  look_up(map.curves->encode, rgb.data(), 3 * kBatch);
  for (int i = 0; i < 3 * kBatch; i += kFloats) {
    store(to_elements<DType::UInt16>(load(kF32, &rgb[i]) * hn::Set(kF32, kToneWhite)),
          out[i / kBatch] + x + i % kBatch);
  }
}

void tone_row(Three<const std::int16_t*> in, const ToneMap& map, int width,
              Three<std::int16_t*> out) {
  if (width < kBatch) return kReference.tone.row(in, map, width, out);
  for (int x = 0; x < width; x += kBatch) tone_batch(in, map, std::min(x, width - kBatch), out);
}

constexpr ToneKernels kTone{tone_row};

}  // namespace
}  // namespace surereel::kernels::HWY_NAMESPACE
