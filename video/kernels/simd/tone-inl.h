namespace surereel::kernels::HWY_NAMESPACE {
namespace {

HWY_INLINE F32 look_up(const Curve& curve, F32 argument) {
  constexpr int kSteps = 1 << Curve::kFractionBits;
  const I32 place =
      hn::BitCast(kI32, argument + hn::Set(kF32, Curve::kShift)) - hn::Set(kI32, Curve::kFirstBits);
  const I32 index = hn::ShiftRight<Curve::kFractionBits>(place);
  const F32 fraction =
      hn::ConvertTo(kF32, place & hn::Set(kI32, kSteps - 1)) * hn::Set(kF32, 1.0F / kSteps);
  const F32 below = hn::GatherIndex(kF32, curve.samples.data(), index);
  const F32 above = hn::GatherIndex(kF32, curve.samples.data() + 1, index);
  return below + (above - below) * fraction;
}

void tone_row(Three<const std::int16_t*> in, const ToneMap& map, int width,
              Three<std::int16_t*> out) {
  if (width < kBytes / 4) return kReference.tone.row(in, map, width, out);
  const ToneCurves& curves = *map.curves;
  cover<kBytes / 4>(width, [&](std::ptrdiff_t x) HWY_ATTR {
    const Pixels pixels = load_pixels(in, x);
    const auto decode = [&](int c) HWY_ATTR {
      return look_up(curves.decode, VectorMixer(map.signal[c])(pixels));
    };
    const Pixels light{decode(0), decode(1), decode(2)};
    const F32 shown = look_up(curves.display_gain, VectorMixer(map.luminance)(light));
    const F32 peak = hn::Max(hn::Max(light.a, light.b), light.c) * shown;
    const F32 gain = look_up(curves.compression, hn::Min(peak, hn::Set(kF32, 1))) * shown;
    const Pixels mapped{light.a * gain, light.b * gain, light.c * gain};
    for (int c = 0; c < 3; ++c) {
      const F32 signal = look_up(curves.encode, VectorMixer(map.gamut[c])(mapped));
      store(to_elements<DType::UInt16>(signal * hn::Set(kF32, kToneWhite)), out[c] + x);
    }
  });
}

constexpr ToneKernels kTone{tone_row};

}  // namespace
}  // namespace surereel::kernels::HWY_NAMESPACE
