#include "convert/cpu/resize_pass.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "convert/cpu/kernels/dispatch.h"

namespace surereel::detail {
namespace {

using kernels::kStripRows;
using Sample = std::int16_t;

RowScale scale_at(int depth) { return {.step = std::ldexp(1.0, depth - kernels::kFilterBits)}; }

void write_rows(RowWriter& writer, const kernels::Three<ScratchRows>& planes, Interval rows,
                OutputRows tensor) {
  for (int y = 0; y < rows.length; ++y) {
    writer.write(planes[0].row<Sample>(y), planes[1].row<Sample>(y), planes[2].row<Sample>(y),
                 rows.start + y, tensor);
  }
}

}  // namespace

ResizePass::ResizePass(const PictureOptions& options, const Geometry& geometry,
                       const PlanarFormat& format)
    : kernels_(&kernels::dispatch().kernels),
      geometry_(geometry),
      format_(format),
      writer_(options, format, scale_at(format.depth), geometry.output_size().width),
      luma_(make_filters(options.interpolation, 0)) {
  if (writer_.input_count() > 1) chroma_ = make_filters(options.interpolation, 1);
}

ResizePass::ResizePass(const Geometry& geometry, const PlanarFormat& plane, int depth)
    : kernels_(&kernels::dispatch().kernels),
      geometry_(geometry),
      format_(plane),
      writer_(depth, scale_at(depth), geometry.output_size().width),
      luma_(make_filters(Interpolation::Bilinear, 0)) {}

ResizePass::PlaneFilters ResizePass::make_filters(Interpolation interpolation, int plane) const {
  PlaneFilters filters{make_filter(geometry_.rows.stretch(format_.size.height), interpolation,
                                   format_.rows_of(plane)),
                       paired(make_filter(geometry_.columns.stretch(format_.size.width),
                                          interpolation, format_.columns_of(plane)))};
  // Chosen by the scale alone, so that a kept pixel does not depend on which others are kept.
  const double taps = (interpolation == Interpolation::Bicubic ? 4.0 : 2.0) *
                      geometry_.rows.stretch(format_.size.height).window_length /
                      geometry_.rows.resized;
  filters.blend_rows = format_.depth == 8 && taps <= kernels::kMaxQuickTaps
                           ? kernels_->resize.blend_rows_quickly
                           : kernels_->resize.blend_rows[format_.sample_size() - 1];
  filters.width = std::min(2 * filters.columns.pairs,
                           format_.size_of_plane(plane).width - filters.columns.origin);
  return filters;
}

void ResizePass::resize_strip(Plane plane, const PlaneFilters& filters, int top, ScratchRows out) {
  const kernels::PairedFilter& columns = filters.columns;
  const std::size_t row_bytes = 2 * sizeof(Sample) * columns.pairs;
  const ScratchRows blended = blended_.rows(kStripRows, row_bytes);
  plane.data += columns.origin * format_.sample_size();
  for (int y = 0; y < kStripRows; ++y) {
    if (top + y >= geometry_.rows.kept.length) {
      std::memset(blended.row(y), 0, row_bytes);
      continue;
    }
    const kernels::Filter::Run& run = filters.rows.runs[top + y];
    blended.row<Sample>(y)[2 * columns.pairs - 1] = 0;
    filters.blend_rows({plane.row(run.first), plane.stride, &filters.rows.weights[run.offset],
                        run.taps, format_.depth},
                       filters.width, blended.row<Sample>(y));
  }
  std::byte* strip = strip_.bytes(kStripRows * row_bytes);
  kernels_->move.transpose[2](blended.data, blended.stride, kStripRows, columns.pairs, strip,
                              2 * sizeof(Sample) * kStripRows);
  kernels_->resize.blend_columns(
      reinterpret_cast<const Sample*>(strip),
      {columns.first.data(), columns.weights.data(), columns.taps, geometry_.columns.kept.length},
      out.data, out.stride);
}

void ResizePass::run_upright(const std::array<Plane, 3>& planes, OutputRows tensor) {
  const auto [height, width] = geometry_.output_size();
  constexpr std::ptrdiff_t kColumnBytes = sizeof(Sample) * kStripRows;
  const ScratchRows columns{columns_.bytes(kColumnBytes * width), kColumnBytes};
  kernels::Three<ScratchRows> resized;
  for (int top = 0; top < height; top += kStripRows) {
    for (int p = 0; p < writer_.input_count(); ++p) {
      resized[p] = resized_[p].rows(kStripRows, sizeof(Sample) * width);
      resize_strip(planes[p], p == 0 ? luma_ : chroma_, top, columns);
      kernels_->move.transpose[1](columns.data, columns.stride, width, kStripRows, resized[p].data,
                                  resized[p].stride);
    }
    write_rows(writer_, resized, {top, std::min(kStripRows, height - top)}, tensor);
  }
}

// Strips come out of the horizontal filter transposed, so a quarter turn saves a step.
void ResizePass::run_transposed(const std::array<Plane, 3>& planes, OutputRows tensor) {
  const auto [height, width] = geometry_.output_size();
  kernels::Three<ScratchRows> resized;
  for (int p = 0; p < writer_.input_count(); ++p) {
    resized[p] = resized_[p].rows(height, sizeof(Sample) * (width + kStripRows));
    for (int x = 0; x < width; x += kStripRows) {
      resize_strip(planes[p], p == 0 ? luma_ : chroma_, x,
                   {resized[p].data + sizeof(Sample) * x, resized[p].stride});
    }
  }
  write_rows(writer_, resized, {0, height}, tensor);
}

void ResizePass::run(const std::array<Plane, 3>& planes, OutputRows tensor) {
  if (geometry_.transposed) {
    run_transposed(planes, tensor);
  } else {
    run_upright(planes, tensor);
  }
}

}  // namespace surereel::detail
