#include "tools/copy/plane_scaler.h"

#include <algorithm>

#include "convert/cpu/upright.h"

namespace surereel::detail {
namespace {

using kernels::Subsampling;

/// Its crop is in samples where it is made of whole ones, and otherwise stays in pixels.
Axis axis_of_plane(const Axis& axis, Subsampling from, Subsampling to) {
  const int resized = to.samples(axis.resized);
  const int step = 1 << from.shift;
  // An odd side ends in half a sample, which is kept whole if the plane is only moved.
  const bool moves = !axis.resizes() && from.shift == to.shift;
  const bool whole = axis.crop.start % step == 0 && (moves || axis.crop.length % step == 0);
  const int unit = whole ? step : 1;
  return {from.samples(axis.pixels) * step / unit,
          {axis.crop.start / unit, (axis.crop.length + unit - 1) / unit},
          resized,
          {0, resized},
          axis.reversed};
}

void fill_with_gray(AVFrame& out, int plane, const PlanarFormat& format) {
  const auto [height, width] = format.size_of_plane(plane);
  for (std::ptrdiff_t y = 0; y < height; ++y) {
    std::uint8_t* row = out.data[plane] + y * out.linesize[plane];
    if (format.depth == 8) {
      std::fill_n(row, width, 128);
    } else {
      std::fill_n(reinterpret_cast<std::uint16_t*>(row), width, 1 << (format.depth - 1));
    }
  }
}

}  // namespace

PlaneScaler::PlaneScaler(const Geometry& geometry, const PlanarFormat& from, const PlanarFormat& to)
    : geometry_(geometry), from_(from), to_(to) {
  for (int plane = 0; plane < from.plane_count(); ++plane) {
    const PlanarFormat alone{from.size_of_plane(plane), from.depth};
    const Geometry own = plane_geometry(plane);
    if (from.depth != to.depth || !own.is_native(alone.size)) {
      resizers_[plane] = std::make_unique<ResizePass>(own, alone, to.depth);
    }
  }
}

Geometry PlaneScaler::plane_geometry(int plane) const {
  const bool turned = geometry_.transposed;
  return {axis_of_plane(geometry_.rows, from_.rows_of(plane),
                        turned ? to_.columns_of(plane) : to_.rows_of(plane)),
          axis_of_plane(geometry_.columns, from_.columns_of(plane),
                        turned ? to_.rows_of(plane) : to_.columns_of(plane)),
          turned};
}

void PlaneScaler::run(const std::array<Plane, 3>& planes, AVFrame& out) {
  for (int plane = 0; plane < 3; ++plane) {
    auto* const data = reinterpret_cast<std::byte*>(out.data[plane]);
    if (plane >= from_.plane_count()) {
      fill_with_gray(out, plane, to_);
    } else if (resizers_[plane]) {
      resizers_[plane]->run({planes[plane]}, {data, out.linesize[plane]});
    } else {
      const Geometry own = plane_geometry(plane);
      copy_upright({planes[plane], from_.sample_size(), own.rows.crop, own.columns.crop}, own,
                   {data, out.linesize[plane]});
    }
  }
}

}  // namespace surereel::detail
