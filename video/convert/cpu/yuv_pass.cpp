#include "convert/cpu/yuv_pass.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "convert/cpu/upright.h"
#include "convert/pixel_format.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

/// The plane's size depends on the window's size alone, so that crops can share a batch.
Axis in_samples(const Axis& axis, kernels::Subsampling subsampling) {
  const Interval window = axis.window();
  const int length = subsampling.samples(window.length);
  return {subsampling.samples(axis.pixels),
          {window.start >> subsampling.shift, length},
          length,
          {0, length},
          axis.reversed};
}

Geometry geometry_of_plane(const Geometry& geometry, const PlanarFormat& format, int plane) {
  return {in_samples(geometry.rows, format.rows_of(plane)),
          in_samples(geometry.columns, format.columns_of(plane)), geometry.transposed};
}

void fill_neutral(Size size, int depth, std::byte* out) {
  const std::size_t count = static_cast<std::size_t>(size.height) * size.width;
  if (depth == 8) {
    std::fill_n(out, count, std::byte{128});
  } else {
    std::fill_n(reinterpret_cast<std::uint16_t*>(out), count, 1 << (depth - 1));
  }
}

}  // namespace

PlanarFormat yuv_format(const PictureOptions& options, const av::PictureFormat& first) {
  const AVPixFmtDescriptor& descriptor = describe(first.pixel_format);
  if (!is_yuv(descriptor)) {
    throw std::invalid_argument(fmt::format(
        "pixels=\"yuv\" needs YUV or gray planes, and this stream is {}", descriptor.name));
  }
  const PlanarFormat format = planar_format(descriptor, first.size);
  // uint8 is the default, and so says nothing of what the caller wants.
  if (options.dtype == DType::UInt16 && format.depth == 8) {
    throw std::invalid_argument(
        "dtype cannot be uint16: pixels=\"yuv\" keeps this stream's 8 bits");
  }
  return format;
}

FrameSpecs yuv_specs(const Geometry& geometry, const PlanarFormat& first) {
  FrameSpecs specs;
  for (int p = 0; p < first.plane_count(); ++p) {
    const Size size = geometry_of_plane(geometry, first, p).output_size();
    specs.push_back({first.dtype(), {size.height, size.width}});
  }
  return specs;
}

YuvPass::YuvPass(const Geometry& geometry, const PlanarFormat& first, const PlanarFormat& format)
    : geometry_(geometry), first_(first), plane_count_(format.plane_count()) {
  if (format.colour.model == Colour::Model::Rgb || format.is_float()) {
    throw UnsupportedError("",
                           "the stream changes to RGB or floats, which pixels=\"yuv\" cannot give");
  }
  for (int p = 0; p < std::min(first.plane_count(), plane_count_); ++p) {
    const Geometry plane = geometry_of_plane(geometry, first, p);
    const PlanarFormat alone{format.size_of_plane(p), format.depth};
    if (alone.depth != first.depth || !plane.is_native(alone.size)) {
      resizers_[p] = std::make_unique<ResizePass>(plane, alone, first.depth);
    }
  }
}

void YuvPass::run(const std::array<Plane, 3>& planes, std::span<std::byte* const> slots) {
  for (int p = 0; p < first_.plane_count(); ++p) {
    const Geometry plane = geometry_of_plane(geometry_, first_, p);
    const Size output = plane.output_size();
    const int row_bytes = output.width * first_.sample_size();
    if (p >= plane_count_) {
      fill_neutral(output, first_.depth, slots[p]);
    } else if (resizers_[p]) {
      resizers_[p]->run({planes[p]}, {slots[p], row_bytes});
    } else {
      copy_upright({planes[p], first_.sample_size(), plane.rows.crop, plane.columns.crop}, plane,
                   {slots[p], row_bytes});
    }
  }
}

}  // namespace surereel::detail
