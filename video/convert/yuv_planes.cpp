#include "convert/yuv_planes.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "av/handles.h"
#include "convert/pixel_format.h"
#include "convert/resize_pass.h"
#include "convert/upright.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

DType dtype_of(const PlanarFormat& format) {
  return format.depth > 8 ? DType::UInt16 : DType::UInt8;
}

bool is_yuv(const AVPixFmtDescriptor& descriptor) {
  return has_plain_samples(descriptor) &&
         planar_format(descriptor, {}).colour.model != Colour::Model::Rgb;
}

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

std::vector<TensorSpec> yuv_specs(const Geometry& geometry, const PlanarFormat& first) {
  std::vector<TensorSpec> specs;
  for (int p = 0; p < first.plane_count(); ++p) {
    const Size size = geometry_of_plane(geometry, first, p).output_size();
    specs.push_back({dtype_of(first), {size.height, size.width}});
  }
  return specs;
}

void write_yuv(const PlanarPicture& picture, const Geometry& geometry, const PlanarFormat& first,
               std::span<std::byte* const> slots) {
  const PlanarFormat& format = picture.format;
  if (format.colour.model == Colour::Model::Rgb) {
    throw UnsupportedError("", "the stream changes to RGB, which pixels=\"yuv\" cannot give");
  }
  for (int p = 0; p < first.plane_count(); ++p) {
    const Geometry plane = geometry_of_plane(geometry, first, p);
    const Size output = plane.output_size();
    if (p >= format.plane_count()) {
      fill_neutral(output, first.depth, slots[p]);
    } else if (format.depth == first.depth && plane.is_native(format.size_of_plane(p))) {
      copy_upright({picture.planes[p], format.sample_size(), plane.rows.crop, plane.columns.crop},
                   plane, {slots[p], output.width * first.sample_size()});
    } else {
      ResizePass(plane, {format.size_of_plane(p), format.depth}, first.depth)
          .run({picture.planes[p]}, slots[p]);
    }
  }
}

std::vector<Tensor> borrow_planes(const AVFrame& picture) {
  const AVPixFmtDescriptor& descriptor = describe(picture.format);
  const PlanarFormat format = planar_format(picture);
  const std::shared_ptr<AVFrame> owner = av::share(picture);
  std::vector<Tensor> planes;
  for (int p = 0; p < format.plane_count(); ++p) {
    const AVComponentDescriptor& layout = descriptor.comp[p];
    const int stride = owner->linesize[layout.plane];
    const int size = format.sample_size();
    if (!is_yuv(descriptor) || !is_addressable(descriptor, p) || stride < 0 || stride % size != 0) {
      throw UnsupportedError(
          "", fmt::format("no tensor can view these {} planes; turn borrow off", descriptor.name));
    }
    const auto [height, width] = format.size_of_plane(p);
    planes.emplace_back(std::shared_ptr<void>(owner, owner->data[layout.plane] + layout.offset),
                        dtype_of(format), Shape{height, width},
                        Shape{stride / size, layout.step / size});
  }
  return planes;
}

}  // namespace surereel::detail
