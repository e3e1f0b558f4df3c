#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "convert/cpu/kernels/kernels.h"

namespace surereel::kernels {

/// A function on [0, 1], sampled evenly within each octave. A float's exponent and leading bits
/// then index it, and its other bits interpolate.
struct Curve {
  static constexpr int kOctaves = 24;
  static constexpr int kStepBits = 6;
  static constexpr int kFractionBits = 23 - kStepBits;
  /// Added to every argument, so that zero has an octave.
  static constexpr float kShift = 1.0F / (1 << kOctaves);
  static constexpr auto kFirstBits = std::bit_cast<std::int32_t>(kShift);

  std::array<float, (kOctaves << kStepBits) + 2> samples;

  [[nodiscard]] static float argument_of(int sample) {
    return std::bit_cast<float>(kFirstBits + (sample << kFractionBits)) - kShift;
  }
};

/// Light is counted in units of 10,000 cd/m², so that it stays within [0, 1].
struct ToneCurves {
  /// From the signal to linear light.
  Curve decode;
  /// From luminance to the factor that gives displayed light.
  Curve display_gain;
  /// From the brightest displayed channel to the factor that makes SDR white 1.
  Curve compression;
  /// From SDR light to the signal.
  Curve encode;
};

inline constexpr int kToneWhite = 32767;

struct ToneMap {
  /// To R'G'B' within [0, 1].
  Three<Mixer> signal;
  /// Clamped to [0, 1], as is `gamut`.
  Mixer luminance;
  /// To BT.709's primaries, in linear light.
  Three<Mixer> gamut;
  const ToneCurves* curves = nullptr;
};

}  // namespace surereel::kernels
