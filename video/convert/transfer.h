#pragma once

#include <algorithm>
#include <cmath>

// Transfer functions, between a signal and linear light. Both span 0 to 1.
namespace surereel::detail::transfer {

/// ITU-R BT.2100's PQ, whose light is in units of 10,000 cd/m².
struct Pq {
  static constexpr double kM1 = 2610.0 / 16384;
  static constexpr double kM2 = 2523.0 / 4096 * 128;
  static constexpr double kC1 = 3424.0 / 4096;
  static constexpr double kC2 = 2413.0 / 4096 * 32;
  static constexpr double kC3 = 2392.0 / 4096 * 32;

  static double to_light(double signal) {
    const double root = std::pow(signal, 1 / kM2);
    return std::pow(std::max(root - kC1, 0.0) / (kC2 - kC3 * root), 1 / kM1);
  }
  static double to_signal(double light) {
    const double power = std::pow(light, kM1);
    return std::pow((kC1 + kC2 * power) / (1 + kC3 * power), kM2);
  }
};

/// ITU-R BT.2100's HLG, whose light is the scene's.
struct Hlg {
  static constexpr double kA = 0.17883277;
  static constexpr double kB = 0.28466892;
  static constexpr double kC = 0.55991073;

  static double to_light(double signal) {
    return signal <= 0.5 ? signal * signal / 3 : (std::exp((signal - kC) / kA) + kB) / 12;
  }
  static double to_signal(double light) {
    return light <= 1.0 / 12 ? std::sqrt(3 * light) : kA * std::log(12 * light - kB) + kC;
  }
};

/// The camera curve of ITU-R BT.601, BT.709 and BT.2020.
struct Bt709 {
  static constexpr double kAlpha = 1.09929682680944;
  static constexpr double kBeta = 0.018053968510807;

  static double to_light(double signal) {
    return signal < 4.5 * kBeta ? signal / 4.5 : std::pow((signal + kAlpha - 1) / kAlpha, 1 / 0.45);
  }
  static double to_signal(double light) {
    return light < kBeta ? 4.5 * light : kAlpha * std::pow(light, 0.45) - (kAlpha - 1);
  }
};

}  // namespace surereel::detail::transfer
