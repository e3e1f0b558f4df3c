#include "convert/cpu/frame_layout.h"

#include <cstring>

#include "convert/cpu/row_writer.h"

namespace surereel::detail {

FrameLayout::FrameLayout(const PictureOptions& options, const Geometry& geometry)
    : canvas_(geometry.canvas),
      picture_{geometry.top, geometry.left, geometry.output_size().height,
               geometry.output_size().width},
      planes_(options.layout == Layout::HWC ? 1 : channel_count(options)),
      pixel_bytes_(static_cast<std::ptrdiff_t>(size_of(options.dtype)) * channel_count(options) /
                   planes_),
      row_bytes_(pixel_bytes_ * canvas_.width) {
  if (canvas_ == geometry.output_size()) return;
  black_.resize(planes_ * row_bytes_);
  Scratch scratch;
  auto* zeros = scratch.rows(1, sizeof(std::int16_t) * canvas_.width).row<std::int16_t>(0);
  std::fill_n(zeros, canvas_.width, 0);
  RowWriter(options, {}, {}, canvas_.width)
      .write(zeros, zeros, zeros, 0, {black_.data(), 0, planes_ > 1 ? row_bytes_ : 0});
}

void FrameLayout::paint_padding(OutputRows canvas) const {
  const std::ptrdiff_t left = pixel_bytes_ * picture_.left;
  const std::ptrdiff_t right = left + pixel_bytes_ * picture_.width;
  for (int plane = 0; plane < planes_; ++plane) {
    const std::byte* black = &black_[plane * row_bytes_];
    for (int y = 0; y < canvas_.height; ++y) {
      std::byte* row = canvas.row(y) + plane * canvas.channel_stride;
      const bool beside = y >= picture_.top && y < picture_.top + picture_.height;
      std::memcpy(row, black, beside ? left : row_bytes_);
      if (beside) std::memcpy(row + right, black, row_bytes_ - right);
    }
  }
}

OutputRows FrameLayout::prepare(std::byte* frame, std::ptrdiff_t channel_stride) const {
  if (channel_stride == 0) channel_stride = row_bytes_ * canvas_.height;
  OutputRows rows{frame, row_bytes_, planes_ > 1 ? channel_stride : 0};
  if (!black_.empty()) paint_padding(rows);
  rows.data = rows.row(picture_.top) + pixel_bytes_ * picture_.left;
  return rows;
}

}  // namespace surereel::detail
