// The curves of tone mapping, as polynomials.
//
// A pixel goes through eight curves, and no vector instruction looks up tables well. So they are
// worked out, in two halves:
//
// 1. Floats decode the signal to light, and change its primaries. That must be nearly exact: at the
//    edge of BT.709's gamut a channel is a small difference of large ones, and light of 2e-6 is
//    already one 8-bit level.
// 2. The rest only multiplies and takes powers, so it is done on logarithms, which fit 16 bits. A
//    float's leading bits are nearly its logarithm already.
//
// Every operation here is rounded alike on every CPU. To keep their order the same as well, both
// the reference and each instruction set include this file, after defining `F32`, `I16` and the
// operations on them. scripts/fit_tone_curves.py makes the coefficients, lowest power first.

template <std::size_t Count>
SUREREEL_CURVE F32 polynomial(const std::array<float, Count>& coefficients, F32 x) {
  // Even and odd powers make two chains, which run at once.
  const F32 square = x * x;
  constexpr int kLast = static_cast<int>(Count) - 1;
  F32 even = splat(coefficients[kLast & ~1]);
  F32 odd = splat(coefficients[(kLast - 1) | 1]);
#pragma GCC unroll 4
  for (int i = (kLast & ~1) - 2; i >= 0; i -= 2) even = even * square + splat(coefficients[i]);
#pragma GCC unroll 4
  for (int i = ((kLast - 1) | 1) - 2; i >= 0; i -= 2) odd = odd * square + splat(coefficients[i]);
  return even + odd * x;
}

/// `x` stands for -1 to 1, and the coefficients start at its first power.
template <std::size_t Count>
SUREREEL_CURVE I16 polynomial(const std::array<int, Count>& coefficients, I16 x) {
  I16 sum = times(x, splat(coefficients[Count - 1]));
#pragma GCC unroll 4
  for (int i = static_cast<int>(Count) - 2; i >= 0; --i)
    sum = times(x, sum + splat(coefficients[i]));
  return sum;
}

/// ITU-R BT.2100's EOTF, in units of 10,000 cd/m². Its fourth root is smooth in the signal's root.
SUREREEL_CURVE F32 decode_pq(F32 root_of_signal) {
  constexpr std::array kAbove{0.301349026F, 0.624340651F, 0.129380807F, -0.156358422F,
                              -0.0597762163F};
  constexpr std::array kBelow{1.0F, 0.553374699F, -2.88265633F, -0.207129371F, 1.47922437F};
  const F32 centred = root_of_signal - splat(0.5F);
  const F32 ratio = root_of_signal * polynomial(kAbove, centred) / polynomial(kBelow, centred);
  const F32 square = ratio * ratio;
  return square * square;
}

/// Three times ITU-R BT.2100's inverse OETF. Up to a half, its square root is the signal itself.
SUREREEL_CURVE F32 decode_hlg(F32 signal) {
  constexpr std::array kExcess{1.79606978F, 1.61690374F, 0.832084897F, 0.705093245F, 0.440350657F};
  const F32 over = greater(signal - splat(0.5F), splat(0.0F));
  const F32 square_root = signal + over * over * polynomial(kExcess, over);
  return square_root * square_root;
}

SUREREEL_CURVE F32 weigh(const Three<float>& weights, F32 red, F32 green, F32 blue) {
  return red * splat(weights[0]) + green * splat(weights[1]) + blue * splat(weights[2]);
}

/// One channel in BT.709's primaries. Grey stays exactly as it is.
SUREREEL_CURVE F32 regamut(const std::array<float, 2>& weights, F32 own, F32 next, F32 last) {
  return own + ((next - own) * splat(weights[0]) - (own - last) * splat(weights[1]));
}

/// How 16 bits hold the base-2 logarithm of a transfer function's decoded light.
template <bool Hlg>
struct LogScale {
  static constexpr int kOctave = 2048;
  /// The 32 octaves lie around this one. Its half makes a mantissa's middle zero, for `exact_log`.
  static constexpr double kMiddle = Hlg ? -12.5 : -14.5;
  /// A rough logarithm is a float's bits, shifted right, less `kBias`, and saturated. So light that
  /// is nothing or less gives `INT16_MIN`.
  static constexpr int kShift = 12;
  static constexpr int kBias = static_cast<int>((127 + kMiddle) * kOctave);

  /// What an exact logarithm lacks, in octaves; and then for displayed light in 10,000 cd/m².
  static constexpr double kLack = kMiddle + 175.5 / kOctave;
  static constexpr double kLogOf3 = 1.5849625;
  static constexpr double kDisplayedLack = Hlg ? 1.2 * (kLack - kLogOf3) - 3.3219281 : kLack;
  /// The knee is at 88 cd/m², the peak at 1,000 and SDR's white at 203.
  static constexpr int kKnee = static_cast<int>((-6.830968 - kDisplayedLack) * kOctave);
  static constexpr int kKneeToPeak = static_cast<int>(3.509039 * kOctave);
  /// Takes white to `INT16_MAX`, with a little to spare for rounding.
  static constexpr int kToWhite =
      static_cast<int>((kDisplayedLack + 5.622376) * kOctave) + INT16_MAX + 2;
};

SUREREEL_CURVE I16 exact_log(I16 rough) {
  return saturated_sum(rough, polynomial(std::array{-41, -174, 41}, shifted_left<5>(rough)));
}

/// What to add to each channel's logarithm, from the rough ones of luminance and of the brightest.
template <bool Hlg>
SUREREEL_CURVE I16 sdr_gain(I16 luminance, I16 brightest) {
  using Scale = LogScale<Hlg>;
  // HLG's OOTF multiplies by luminance to the power of 0.2.
  const I16 ootf = Hlg ? times(exact_log(luminance), splat(6554)) : splat(0);
  const I16 from_knee =
      saturated_sum(saturated_sum(exact_log(brightest), splat(-Scale::kKnee)), ootf);
  const I16 over = greater(from_knee, splat(0));
  // ITU-R BT.2390's EETF: how much is kept of what lies over the knee.
  const I16 kept = polynomial(std::array{8184, -8685, 2563, 419},
                              shifted_left<2>(lesser(over, splat(Scale::kKneeToPeak))));
  return ootf + splat(Scale::kToWhite) - over + kept;
}

/// The inverse of ITU-R BT.1886, from a channel's rough logarithm. The fit is of its eighth root.
SUREREEL_CURVE I16 encode_sdr(I16 rough, I16 gain) {
  const I16 x = saturated_sum(exact_log(rough), gain);
  const I16 eighth_root = saturated_sum(polynomial(std::array{10658, 2889, 828}, x), splat(18394));
  const I16 fourth_root = times(eighth_root, eighth_root);
  const I16 square_root = times(fourth_root, fourth_root);
  return zero_if_equal(rough, splat(INT16_MIN), times(square_root, square_root));
}
