#pragma once

#include <vector>

#include "convert/geometry.h"
#include "convert/planar.h"

namespace surereel::detail {

/// Where a picture lies in the memory of its frame, and the black around it.
class FrameLayout {
 public:
  FrameLayout(const PictureOptions& options, const Geometry& geometry);

  /// Paints the padding, and gives the rows that are left. `channel_stride` is 0 for a frame that
  /// is contiguous.
  [[nodiscard]] OutputRows prepare(std::byte* frame, std::ptrdiff_t channel_stride) const;

 private:
  void paint_padding(OutputRows canvas) const;

  Size canvas_;
  Crop picture_;
  int planes_;
  /// Within one plane.
  std::ptrdiff_t pixel_bytes_;
  std::ptrdiff_t row_bytes_;
  /// A row for each plane. Empty if there is no padding.
  std::vector<std::byte> black_;
};

}  // namespace surereel::detail
