#include "convert/cpu/upright.h"

#include <cstring>

#include "convert/cpu/kernels/dispatch.h"

namespace surereel::detail {
namespace {

/// The region's rows, in the order that they are used.
Plane ordered_rows(const Region& region, const Geometry& geometry) {
  const bool reversed = geometry.rows.reversed;
  return {region.plane.row(reversed ? region.rows.last() : region.rows.start) +
              region.columns.start * region.sample_size,
          reversed ? -region.plane.stride : region.plane.stride};
}

}  // namespace

void copy_upright(const Region& region, const Geometry& geometry, ScratchRows out) {
  const kernels::MoveKernels& move = kernels::dispatch().kernels.move;
  const Plane in = ordered_rows(region, geometry);
  const int width = region.columns.length;
  if (geometry.transposed) {
    if (geometry.columns.reversed) out = {out.row(width - 1), -out.stride};
    move.transpose[region.sample_size - 1](in.data, in.stride, region.rows.length, width, out.data,
                                           out.stride);
    return;
  }
  for (int y = 0; y < region.rows.length; ++y) {
    if (geometry.columns.reversed) {
      move.mirror[region.sample_size - 1](in.row(y), width, out.row(y));
    } else {
      std::memcpy(out.row(y), in.row(y), static_cast<std::size_t>(width) * region.sample_size);
    }
  }
}

Plane view_upright(const Region& region, const Geometry& geometry, Scratch& scratch) {
  if (!geometry.transposed && !geometry.columns.reversed) return ordered_rows(region, geometry);
  const int height = (geometry.transposed ? region.columns : region.rows).length;
  const int width = (geometry.transposed ? region.rows : region.columns).length;
  const ScratchRows rows = scratch.rows(height, width * region.sample_size);
  copy_upright(region, geometry, rows);
  return {rows.data, rows.stride};
}

}  // namespace surereel::detail
