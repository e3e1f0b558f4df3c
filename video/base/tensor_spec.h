#pragma once

#include <string>
#include <vector>

#include "surereel/tensor.h"

namespace surereel::detail {

/// A tensor that need not exist yet.
struct TensorSpec {
  DType dtype = DType::UInt8;
  Shape shape;

  bool operator==(const TensorSpec&) const = default;
};

/// What one frame becomes: one tensor, or one a plane.
using FrameSpecs = std::vector<TensorSpec>;

[[nodiscard]] inline TensorSpec spec_of(const Tensor& tensor) {
  return {tensor.dtype(), tensor.shape()};
}

/// A double, so that an absurd size can be held against a limit without overflowing.
[[nodiscard]] double bytes_in(const FrameSpecs& specs);

/// "uint8 (3, 96, 160)"; planes are joined by " + ".
[[nodiscard]] std::string to_string(const TensorSpec& spec);
[[nodiscard]] std::string to_string(const FrameSpecs& specs);

}  // namespace surereel::detail
