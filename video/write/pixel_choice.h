#pragma once

#include <optional>

#include "av/dictionary.h"
#include "convert/planar.h"

namespace surereel::detail {

/// What the pictures to be written hold.
struct PixelNeeds {
  /// Only its model, its depth and its subsampling count.
  PlanarFormat given;
  bool alpha = false;
  /// All of that must be kept.
  bool lossless = false;
  /// 10 bits are wanted, if the encoder has them.
  bool hdr = false;
};

/// Takes the caller's choice out of `options`, under the command line's name or the library's.
/// Throws std::invalid_argument if the encoder does not take it.
[[nodiscard]] std::optional<AVPixelFormat> take_pixel_option(const AVCodec& encoder,
                                                             av::OptionMap& options);

/// 8-bit 4:2:0, which everything plays, unless there is reason for another. Throws
/// std::invalid_argument if nothing is to be lost, and every format would lose something.
[[nodiscard]] AVPixelFormat choose_pixel_format(const AVCodec& encoder,
                                                const AVOutputFormat& container,
                                                const PixelNeeds& needs);

/// Whether it holds those pictures without loss.
[[nodiscard]] bool keeps_pixels(AVPixelFormat format, const PixelNeeds& needs);
/// Whether it is three planes of Y'CbCr, each sample of which is a native integer.
[[nodiscard]] bool is_plain_yuv(AVPixelFormat format);

/// Whether QuickTime has a name of its own for raw video of this format.
[[nodiscard]] bool is_quicktime_raw(AVPixelFormat format);

}  // namespace surereel::detail
