#pragma once

#include "av/ffmpeg.h"
#include "convert/planar.h"

namespace surereel::detail {

/// Throws UnsupportedError for a format that is unknown, or lives on another device.
[[nodiscard]] const AVPixFmtDescriptor& describe(int pixel_format);

/// Whether the descriptor leads to whole samples of 8 to 16 bits, or a palette of them. What is
/// left is floats, or needs swscale (Bayer, XYZ, RGB565 and the like).
[[nodiscard]] bool has_plain_samples(const AVPixFmtDescriptor& descriptor);

[[nodiscard]] inline bool has_floats(const AVPixFmtDescriptor& descriptor) {
  return (descriptor.flags & AV_PIX_FMT_FLAG_FLOAT) != 0;
}

/// Whether it unpacks to gray or Y'CbCr planes.
[[nodiscard]] bool is_yuv(const AVPixFmtDescriptor& descriptor);

/// Whether a component can be read in place, one whole native integer every `step` bytes.
[[nodiscard]] bool is_addressable(const AVPixFmtDescriptor& descriptor, int component);

/// The planes that a format with plain samples unpacks to, with no colour tags. Alpha is left out.
[[nodiscard]] PlanarFormat planar_format(const AVPixFmtDescriptor& descriptor, Size size);

/// The same, with the picture's tags.
[[nodiscard]] PlanarFormat planar_format(const AVFrame& picture);

}  // namespace surereel::detail
