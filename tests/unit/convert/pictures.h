#pragma once

#include <array>
#include <functional>
#include <vector>

#include "av/handles.h"
#include "convert/cpu/converter.h"

// Pictures to convert, and a slow model in doubles of what they should become.
namespace surereel::pictures {

using Pixel = std::array<double, 3>;

struct Image {
  Size size;
  std::vector<Pixel> pixels;

  [[nodiscard]] const Pixel& at(int y, int x) const { return pixels.at(y * size.width + x); }
};

[[nodiscard]] Image make_image(Size size, const std::function<Pixel(int y, int x)>& pixel);

/// Zeroed, and with FFmpeg's usual padding.
[[nodiscard]] av::FramePtr blank_frame(AVPixelFormat format, Size size);
[[nodiscard]] av::FramePtr make_frame(
    AVPixelFormat format, Size size, const std::function<int(int component, int y, int x)>& sample);
[[nodiscard]] av::FramePtr noise_frame(AVPixelFormat format, Size size);
[[nodiscard]] int sample_at(const AVFrame& frame, int component, int y, int x);

/// The textbook formula with repeated chroma. Black is 0 and white 1, and nothing is clamped.
[[nodiscard]] Image exact_rgb(const AVFrame& frame, double red = 0.299, double blue = 0.114);

[[nodiscard]] Image turned(const Image& image, av::Orientation orientation);
[[nodiscard]] Image cropped(const Image& image, Crop crop);
[[nodiscard]] Image resized(const Image& image, Size size, Interpolation interpolation);

/// Converts into slots with guard bytes, and fails the test if those change.
[[nodiscard]] std::vector<Tensor> convert(const AVFrame& frame, const PictureOptions& options,
                                          const av::PictureFormat& first);
/// The values of the one tensor, with integers scaled to [0, 1]. Gray fills all three channels.
[[nodiscard]] Image converted(const AVFrame& frame, const PictureOptions& options = {},
                              av::Orientation orientation = {});
[[nodiscard]] Image as_image(const Tensor& tensor, Layout layout);
[[nodiscard]] av::PictureFormat format_of(const AVFrame& frame, av::Orientation orientation = {});

/// The greatest difference in 8-bit levels, once `expected` is clamped. Infinite if sizes differ.
[[nodiscard]] double levels_off(const Image& actual, const Image& expected);

}  // namespace surereel::pictures
