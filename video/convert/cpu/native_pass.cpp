#include "convert/cpu/native_pass.h"

#include <hwy/cache_control.h>

#include <algorithm>
#include <cstring>

#include "convert/cpu/kernels/dispatch.h"
#include "convert/cpu/upright.h"

namespace surereel::detail {
namespace {

/// Rows are signed, so 16-bit samples are centred on zero.
std::uint16_t bias_of(const PlanarFormat& format) { return format.depth == 16 ? 0x8000 : 0; }

int phase_of(const Axis& axis, int shift) {
  const Interval window = axis.window();
  return (axis.reversed ? ~window.last() : window.start) & ((1 << shift) - 1);
}

Interval samples_under(const Axis& axis, kernels::Subsampling subsampling) {
  const Interval window = axis.window();
  const int first = window.start >> subsampling.shift;
  return {first, (window.last() >> subsampling.shift) - first + 1};
}

/// The geometry of some of the output's rows.
Geometry strip_of(Geometry geometry, Interval rows) {
  Axis& down = geometry.transposed ? geometry.columns : geometry.rows;
  down.kept = {down.reversed ? down.kept.last() - rows.last() : down.kept.start + rows.start,
               rows.length};
  return geometry;
}

}  // namespace

NativePass::NativePass(const PictureOptions& options, const Geometry& geometry,
                       const PlanarFormat& format)
    : geometry_(geometry),
      format_(format),
      output_(geometry.output_size()),
      down_{format.chroma_rows.shift, phase_of(geometry.rows, format.chroma_rows.shift)},
      across_{format.chroma_columns.shift, phase_of(geometry.columns, format.chroma_columns.shift)},
      packed_(options.layout == Layout::HWC),
      blue_first_(options.pixels == Pixels::Bgr),
      writer_(options, format, {.offset = static_cast<double>(bias_of(format))}, output_.width) {
  if (geometry.transposed) std::swap(down_, across_);
  if (!geometry.is_native(format.size)) {
    picked_rows_ = nearest_pixels(geometry.rows.stretch(format.size.height));
    picked_columns_ = nearest_pixels(geometry.columns.stretch(format.size.width));
    down_ = across_ = {};
  }
  if (options.dtype == DType::UInt8 && options.pixels != Pixels::Gray && !writer_.maps_tone()) {
    matrix_ = rgb8_matrix(format, blue_first_);
    copies_ =
        format.depth == 8 && format.colour.full_range && format.colour.model != Colour::Model::Yuv;
  }
}

void NativePass::run(const std::array<Plane, 3>& stored, OutputRows tensor) {
  std::array<Plane, 3> planes;
  if (!picked_rows_.empty()) {
    for (int p = 0; p < writer_.input_count(); ++p) planes[p] = pick(stored[p], p);
    return write(planes, output_.height, tensor);
  }
  // What is turned or mirrored is converted while it is still in the cache. Strips are a whole
  // number of chroma rows apart, so all have one phase.
  const int strip_rows = 256 / format_.sample_size();
  for (int top = 0; top < output_.height; top += strip_rows) {
    const int height = std::min(strip_rows, output_.height - top);
    const Geometry strip = strip_of(geometry_, {top, height});
    for (int p = 0; p < writer_.input_count(); ++p) {
      const Region region{stored[p], format_.sample_size(),
                          samples_under(strip.rows, format_.rows_of(p)),
                          samples_under(strip.columns, format_.columns_of(p))};
      planes[p] = view_upright(region, strip, upright_[p]);
    }
    write(planes, height, {tensor.row(top), tensor.stride, tensor.channel_stride});
  }
}

void NativePass::write(std::array<Plane, 3> planes, int height, OutputRows tensor) {
  if (matrix_) {
    if (blue_first_) std::swap(planes[1], planes[2]);
    write_rgb8(planes, height, tensor);
  } else if (copies_) {
    if (format_.plane_count() == 1) planes[1] = planes[2] = planes[0];
    if (blue_first_) std::swap(planes[0], planes[2]);
    write_copy(planes, height, tensor);
  } else {
    write_any(planes, height, tensor);
  }
}

Plane NativePass::pick(Plane stored, int plane) {
  const ScratchRows out =
      upright_[plane].rows(output_.height, output_.width * format_.sample_size());
  const int down = format_.rows_of(plane).shift;
  const int across = format_.columns_of(plane).shift;
  const auto copy = [&]<class Sample>(Sample /*type*/) {
    const std::ptrdiff_t step =
        geometry_.transposed ? out.stride / std::ptrdiff_t{sizeof(Sample)} : 1;
    for (std::ptrdiff_t y = 0; y < std::ssize(picked_rows_); ++y) {
      const auto* in = reinterpret_cast<const Sample*>(stored.row(picked_rows_[y] >> down));
      Sample* to = geometry_.transposed ? out.row<Sample>(0) + y : out.row<Sample>(y);
      for (std::ptrdiff_t x = 0; const int column : picked_columns_)
        to[step * x++] = in[column >> across];
    }
  };
  format_.depth > 8 ? copy(std::uint16_t{}) : copy(std::uint8_t{});
  return {out.data, out.stride};
}

void NativePass::write_copy(const std::array<Plane, 3>& planes, int height,
                            OutputRows tensor) const {
  const auto interleave = kernels::dispatch().kernels.move.interleave;
  for (int y = 0; y < height; ++y) {
    const auto in = [&](int c) { return reinterpret_cast<const std::uint8_t*>(planes[c].row(y)); };
    auto* out = reinterpret_cast<std::uint8_t*>(tensor.row(y));
    if (packed_) {
      interleave({in(0), in(1), in(2)}, output_.width, out);
    } else {
      for (int c = 0; c < 3; ++c)
        std::memcpy(out + c * tensor.channel_stride, in(c), output_.width);
    }
  }
}

void NativePass::write_rgb8(const std::array<Plane, 3>& planes, int height,
                            OutputRows tensor) const {
  const int size = format_.sample_size();
  const auto kernel =
      kernels::dispatch().kernels.rgb8.row[size - 1][across_.shift][packed_ ? 1 : 0];
  const std::ptrdiff_t channel = tensor.channel_stride;
  for (int y = 0; y < height; ++y) {
    const auto convert = [&](int x, int count) {
      const auto in = [&](int plane, int row, int column) {
        return planes[plane].row(row) + column * size;
      };
      const int row = down_.sample_of(y);
      const int column = across_.sample_of(x);
      auto* out = reinterpret_cast<std::uint8_t*>(tensor.row(y)) + x * (packed_ ? 3 : 1);
      kernel({in(0, y, x), in(1, row, column), in(2, row, column)}, *matrix_, count,
             {out, out + channel, out + 2 * channel});
    };
    // The kernel starts on the first pixel of a pair.
    if (across_.phase != 0) convert(0, 1);
    convert(across_.phase, output_.width - across_.phase);
  }
  hwy::FlushStream();  // the kernel writes wide rows past the cache
}

void NativePass::write_any(const std::array<Plane, 3>& planes, int height, OutputRows tensor) {
  const auto& widen = kernels::dispatch().kernels.move.widen;
  const auto& widen_samples = widen[format_.sample_size() - 1];
  const int chroma_width = across_.sample_of(output_.width - 1) + 1;
  const ScratchRows rows =
      widened_.rows(4, sizeof(std::int16_t) * (std::size_t{1} << across_.shift) * chroma_width);
  const auto row = [&](int index) { return rows.row<std::int16_t>(index); };
  const std::uint16_t bias = bias_of(format_);
  const bool wide_already = format_.depth > 8 && bias == 0;

  for (int y = 0; y < height; ++y) {
    if (!wide_already) widen_samples[0](planes[0].row(y), output_.width, bias, row(0));
    const auto* luma =
        wide_already ? reinterpret_cast<const std::int16_t*>(planes[0].row(y)) : row(0);
    const bool new_chroma = y == 0 || down_.sample_of(y) != down_.sample_of(y - 1);
    for (int p = 1; new_chroma && p < writer_.input_count(); ++p) {
      const std::byte* in = planes[p].row(down_.sample_of(y));
      if (across_.shift < 2) {
        widen_samples[across_.shift](in, chroma_width, bias, row(p));
      } else {
        // No format has less than a quarter of the width.
        widen_samples[1](in, chroma_width, bias, row(3));
        widen[1][1](rows.row(3), 2 * chroma_width, 0, row(p));
      }
    }
    writer_.write(luma, row(1) + across_.phase, row(2) + across_.phase, y, tensor);
  }
}

}  // namespace surereel::detail
