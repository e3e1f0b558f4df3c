#pragma once

#include "convert/cpu/scratch.h"
#include "convert/geometry.h"
#include "convert/planar.h"

namespace surereel::detail {

/// A rectangle of one plane, in samples.
struct Region {
  Plane plane;
  int sample_size = 1;
  Interval rows;
  Interval columns;
};

/// Copies the region, turned and flipped as `geometry` says.
void copy_upright(const Region& region, const Geometry& geometry, ScratchRows out);

/// The same as a view, which uses `scratch` only if the samples must move.
[[nodiscard]] Plane view_upright(const Region& region, const Geometry& geometry, Scratch& scratch);

}  // namespace surereel::detail
