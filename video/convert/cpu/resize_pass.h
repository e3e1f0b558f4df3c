#pragma once

#include <array>

#include "convert/cpu/kernels/filter.h"
#include "convert/cpu/row_writer.h"
#include "convert/geometry.h"

namespace surereel::detail {

/// Resizes each plane, and converts only the result. It works in strips of rows: the vertical
/// filter runs first, and the strip is then transposed, so that the horizontal filter too works on
/// whole vectors whatever its length.
class ResizePass {
 public:
  ResizePass(const PictureOptions& options, const Geometry& geometry, const PlanarFormat& format);
  /// For one plane, whose samples are only shifted to another depth.
  ResizePass(const Geometry& geometry, const PlanarFormat& plane, int depth);

  void run(const std::array<Plane, 3>& planes, OutputRows tensor);

 private:
  struct PlaneFilters {
    kernels::Filter rows;
    kernels::PairedFilter columns;
    kernels::ResizeKernels::BlendRows blend_rows = nullptr;
    /// The columns read, which may be one short of whole pairs at the plane's edge.
    int width = 0;
  };

  [[nodiscard]] PlaneFilters make_filters(Interpolation interpolation, int plane) const;
  /// Resizes a strip from row `top`. Each of its columns becomes `kStripRows` samples of a row of
  /// `out`.
  void resize_strip(Plane plane, const PlaneFilters& filters, int top, ScratchRows out);
  void run_upright(const std::array<Plane, 3>& planes, OutputRows tensor);
  void run_transposed(const std::array<Plane, 3>& planes, OutputRows tensor);

  const kernels::Kernels* kernels_;
  Geometry geometry_;
  PlanarFormat format_;
  RowWriter writer_;
  PlaneFilters luma_;
  PlaneFilters chroma_;
  Scratch blended_;
  Scratch strip_;
  Scratch columns_;
  std::array<Scratch, 3> resized_;
};

}  // namespace surereel::detail
