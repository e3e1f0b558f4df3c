#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "surereel/picture.h"
#include "surereel/tensor.h"

namespace surereel::detail {

/// The least and greatest of some finite values.
struct ValueRange {
  float least = std::numeric_limits<float>::max();
  float greatest = std::numeric_limits<float>::lowest();

  void include(const ValueRange& other) {
    least = std::min(least, other.least);
    greatest = std::max(greatest, other.greatest);
  }
};

/// A small copy of a picture, with its values still on the scale that they came in.
struct Thumbnail {
  Size size;
  /// Row by row. Grey is repeated in all three channels.
  std::vector<std::array<float, 3>> pixels;
  /// Of the picture that it was made from.
  ValueRange range;
};

/// Takes (H, W), or one or three channels in `layout`, with any dtype and strides. Shrinking
/// averages, and enlarging repeats.
[[nodiscard]] Thumbnail make_thumbnail(const Tensor& picture, Layout layout, int longer_side,
                                       double pixel_aspect = 1);

}  // namespace surereel::detail
