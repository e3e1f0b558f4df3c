#pragma once

#include <array>
#include <vector>

#include "convert/geometry.h"
#include "convert/planar.h"

namespace surereel::detail {

/// Converts pictures of floats, such as depth maps and renders, with the filters of the other
/// passes. A float dtype keeps their values, even outside 0 to 1. They are rare, so it is plain
/// C++.
class FloatPass {
 public:
  /// Throws UnsupportedError if they would have to be tone mapped.
  FloatPass(PictureOptions options, const Geometry& geometry, const PlanarFormat& format);

  void run(const std::array<Plane, 3>& planes, OutputRows tensor);

 private:
  /// One row of the result, as the picture is stored.
  void resize_row(Plane plane, const kernels::Filter::Run& run, std::vector<float>& out);
  template <DType Type>
  void write_row(std::ptrdiff_t y, OutputRows tensor) const;

  PictureOptions options_;
  bool transposed_;
  int plane_count_;
  kernels::Filter rows_;
  kernels::Filter columns_;
  std::vector<float> blended_;
  std::array<std::vector<float>, 3> resized_;
};

}  // namespace surereel::detail
