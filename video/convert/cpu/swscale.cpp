#include "convert/cpu/swscale.h"

#include <fmt/core.h>

#include <cstring>
#include <utility>

#include "convert/pixel_format.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

constexpr int kPadTo = 64;

/// Zeroed, with the given size in its fields and at least `kPadTo` pixels more in each row.
av::FramePtr padded_frame(AVPixelFormat format, int width, int height) {
  av::FramePtr frame = av::make_frame();
  frame->format = format;
  frame->width = FFALIGN(width, kPadTo) + kPadTo;
  frame->height = height + 2;
  if (av_frame_get_buffer(frame.get(), kPadTo) < 0) throw std::bad_alloc();
  for (AVBufferRef* buffer : frame->buf) {
    if (buffer != nullptr) std::memset(buffer->data, 0, buffer->size);
  }
  frame->width = width;
  frame->height = height;
  return frame;
}

[[noreturn]] void refuse(const AVFrame& picture) {
  throw UnsupportedError(
      "", fmt::format("this FFmpeg cannot convert {} x {} pictures in {}", picture.width,
                      picture.height, describe(picture.format).name));
}

/// Bayer cells are 2 x 2, and wider padding would darken the last column.
Size converted_size(const AVFrame& picture) {
  const bool bayer = (describe(picture.format).flags & AV_PIX_FMT_FLAG_BAYER) != 0;
  return {FFALIGN(picture.height, 2), FFALIGN(picture.width, bayer ? 2 : kPadTo)};
}

/// FFmpeg 8.1 misreads big-endian 16-bit RGB, so its bytes are swapped first.
AVPixelFormat format_for_swscale(AVPixelFormat format) {
  const AVPixFmtDescriptor& descriptor = describe(format);
  const bool big_endian = (descriptor.flags & AV_PIX_FMT_FLAG_BE) != 0;
  const bool bayer = (descriptor.flags & AV_PIX_FMT_FLAG_BAYER) != 0;
  const bool swapped = big_endian && !bayer && descriptor.comp[0].depth < 8;
  return swapped ? av_pix_fmt_swap_endianness(format) : format;
}

void rewrite_for_swscale(AVFrame& frame) {
  const auto format = static_cast<AVPixelFormat>(frame.format);
  if (format_for_swscale(format) == format) return;
  for (std::ptrdiff_t y = 0; y < frame.height; ++y) {
    std::uint8_t* row = frame.data[0] + y * frame.linesize[0];
    for (std::ptrdiff_t x = 0; x < frame.width; ++x) std::swap(row[2 * x], row[2 * x + 1]);
  }
}

}  // namespace

void SwscaleToRgb::prepare(const AVFrame& picture) {
  scaler_.reset();
  const auto format = static_cast<AVPixelFormat>(picture.format);
  if (sws_isSupportedInput(format) == 0) refuse(picture);
  const AVPixelFormat rgb =
      describe(format).comp[0].depth > 8 ? AV_PIX_FMT_RGB48 : AV_PIX_FMT_RGB24;
  const auto [height, width] = converted_size(picture);
  padded_ = padded_frame(format, picture.width, picture.height);
  rgb_ = padded_frame(rgb, picture.width, picture.height);
  // Bit-exact, so that the pixels do not depend on the CPU.
  constexpr int kFlags =
      SWS_POINT | SWS_BITEXACT | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT | SWS_FULL_CHR_H_INP;
  const AVPixelFormat given = format_for_swscale(format);
  scaler_.reset(
      sws_getContext(width, height, given, width, height, rgb, kFlags, nullptr, nullptr, nullptr));
  if (!scaler_) refuse(picture);
}

const AVFrame& SwscaleToRgb::convert(const AVFrame& picture) {
  if (!scaler_ || padded_->format != picture.format || padded_->width != picture.width ||
      padded_->height != picture.height) {
    prepare(picture);
  }
  if (av_frame_copy(padded_.get(), &picture) < 0) refuse(picture);
  rewrite_for_swscale(*padded_);
  if (sws_scale(scaler_.get(), padded_->data, padded_->linesize, 0, converted_size(picture).height,
                rgb_->data, rgb_->linesize) <= 0) {
    refuse(picture);
  }
  rgb_->color_primaries = picture.color_primaries;
  rgb_->color_trc = picture.color_trc;
  return *rgb_;
}

}  // namespace surereel::detail
