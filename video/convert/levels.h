#pragma once

#include <vector>

#include "surereel/picture.h"

namespace surereel::detail {

/// How one channel of a result stands for light: value = (level * white - mean) / deviation, where
/// the level spans 0 to 1.
struct Levels {
  double white = 1;
  double mean = 0;
  double deviation = 1;

  [[nodiscard]] double value_at(double level) const { return (level * white - mean) / deviation; }
};

[[nodiscard]] inline double white_of(DType dtype) {
  return dtype == DType::UInt8 ? 255 : dtype == DType::UInt16 ? 65535 : 1;
}

[[nodiscard]] inline Levels levels_of(const PictureOptions& options, DType dtype, int channel) {
  const auto pick = [channel](const std::vector<float>& values, double otherwise) {
    return values.empty() ? otherwise : values[channel % values.size()];
  };
  return {white_of(dtype), pick(options.mean, 0), pick(options.std, 1)};
}

}  // namespace surereel::detail
