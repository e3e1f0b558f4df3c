#pragma once

#include "convert/cpu/kernels/kernels.h"

namespace surereel::kernels {

/// The most that `encode_sdr` gives.
inline constexpr int kToneWhite = 32760;

struct ToneMap {
  /// PQ, if not.
  bool hlg = false;
  /// To R'G'B' within [0, 1].
  Three<Mixer> signal;
  /// The shares of R, G and B, none of them negative.
  Three<float> luminance{};
  /// To BT.709's primaries: each channel's weights of the next channel and of the one after that.
  /// Its own weight is what makes their sum 1.
  Three<std::array<float, 2>> gamut{};
};

}  // namespace surereel::kernels
