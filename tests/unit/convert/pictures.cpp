#include "convert/pictures.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace surereel::pictures {
namespace {

const AVPixFmtDescriptor& descriptor_of(const AVFrame& frame) {
  return *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
}

double value_at(const Tensor& tensor, std::int64_t index) {
  if (tensor.dtype() == DType::UInt8) return tensor.data_as<std::uint8_t>()[index] / 255.0;
  if (tensor.dtype() == DType::Float32) return tensor.data_as<float>()[index];
  const unsigned bits = tensor.data_as<std::uint16_t>()[index];
  if (tensor.dtype() == DType::UInt16) return bits / 65535.0;
  if (tensor.dtype() == DType::BFloat16) return std::bit_cast<float>(bits << 16);
  const int exponent = static_cast<int>(bits >> 10) & 31;
  const double size =
      std::ldexp((bits & 1023) + (exponent > 0 ? 1024 : 0), std::max(exponent, 1) - 25);
  return bits >> 15 != 0 ? -size : size;
}

double tap(double distance, Interpolation interpolation) {
  const double d = std::abs(distance);
  if (interpolation == Interpolation::Bilinear) return d < 1 ? 1 - d : 0;
  const double a = -0.5;
  if (d < 1) return (a + 2) * d * d * d - (a + 3) * d * d + 1;
  return d < 2 ? a * (d * d * d - 5 * d * d + 8 * d - 4) : 0;
}

/// Resizes the width, and transposes.
Image resized_across(const Image& image, int width, Interpolation interpolation) {
  const double scale = 1.0 * image.size.width / width;
  return make_image({width, image.size.height}, [&](int x, int y) {
    Pixel sum{};
    double total = 0;
    for (int from = 0; from < image.size.width; ++from) {
      const double weight =
          tap((from + 0.5 - scale * (x + 0.5)) / std::max(scale, 1.0), interpolation);
      if (weight == 0) continue;
      for (int c = 0; c < 3; ++c) sum[c] += weight * image.at(y, from)[c];
      total += weight;
    }
    return Pixel{sum[0] / total, sum[1] / total, sum[2] / total};
  });
}

}  // namespace

Image make_image(Size size, const std::function<Pixel(int, int)>& pixel) {
  Image image{size, {}};
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) image.pixels.push_back(pixel(y, x));
  }
  return image;
}

av::FramePtr blank_frame(AVPixelFormat format, Size size) {
  av::FramePtr frame = av::make_frame();
  frame->format = format;
  frame->height = size.height;
  frame->width = size.width;
  if (av_frame_get_buffer(frame.get(), 64) < 0) throw std::bad_alloc();
  std::memset(frame->buf[0]->data, 0, frame->buf[0]->size);
  return frame;
}

av::FramePtr make_frame(AVPixelFormat format, Size size,
                        const std::function<int(int, int, int)>& sample) {
  av::FramePtr frame = blank_frame(format, size);
  const AVPixFmtDescriptor& descriptor = descriptor_of(*frame);
  for (int c = 0; c < descriptor.nb_components; ++c) {
    const bool chroma = c == 1 || c == 2;
    const int width = AV_CEIL_RSHIFT(size.width, chroma ? descriptor.log2_chroma_w : 0);
    for (int y = 0; y < AV_CEIL_RSHIFT(size.height, chroma ? descriptor.log2_chroma_h : 0); ++y) {
      std::vector<std::uint16_t> row(width);
      for (int x = 0; x < width; ++x)
        row[x] = sample(c, y, x) & ((1 << descriptor.comp[c].depth) - 1);
      av_write_image_line(row.data(), frame->data, frame->linesize, &descriptor, 0, y, c, width);
    }
  }
  return frame;
}

av::FramePtr noise_frame(AVPixelFormat format, Size size) {
  std::uint32_t state = 1;
  return make_frame(format, size, [&](int, int, int) {
    state = state * 1664525 + 1013904223;
    return static_cast<int>(state >> 16);
  });
}

int sample_at(const AVFrame& frame, int component, int y, int x) {
  std::array<const std::uint8_t*, 4> data{frame.data[0], frame.data[1], frame.data[2],
                                          frame.data[3]};
  // From the row's start, since FFmpeg ignores the column for xv30be.
  std::vector<std::uint16_t> row(x + 1);
  av_read_image_line(row.data(), data.data(), frame.linesize, &descriptor_of(frame), 0, y,
                     component, x + 1, 0);
  return row.back();
}

Image exact_rgb(const AVFrame& frame, double red, double blue) {
  const AVPixFmtDescriptor& descriptor = descriptor_of(frame);
  const double unit = 1 << (descriptor.comp[0].depth - 8);
  const double most = 256 * unit - 1;
  const bool full = frame.color_range == AVCOL_RANGE_JPEG;
  return make_image({frame.height, frame.width}, [&](int y, int x) {
    const auto sample = [&](int c) {
      return c == 0 ? sample_at(frame, 0, y, x)
                    : sample_at(frame, c, y >> descriptor.log2_chroma_h,
                                x >> descriptor.log2_chroma_w);
    };
    if ((descriptor.flags & AV_PIX_FMT_FLAG_RGB) != 0) {
      return Pixel{sample(0) / most, sample(1) / most, sample(2) / most};
    }
    const double luma = full ? sample(0) / most : (sample(0) / unit - 16) / 219;
    if (descriptor.nb_components < 3) return Pixel{luma, luma, luma};
    const auto chroma = [&](int c) {
      return (sample(c) - 128 * unit) / (full ? most : 224 * unit);
    };
    const double r = luma + 2 * (1 - red) * chroma(2);
    const double b = luma + 2 * (1 - blue) * chroma(1);
    return Pixel{r, (luma - red * r - blue * b) / (1 - red - blue), b};
  });
}

Image turned(const Image& image, av::Orientation orientation) {
  const int width = image.size.width;
  if (orientation.quarter_turns > 0) {
    --orientation.quarter_turns;
    const auto from = [&](int y, int x) { return image.at(x, width - 1 - y); };
    return turned(make_image({width, image.size.height}, from), orientation);
  }
  if (!orientation.mirrored) return image;
  return make_image(image.size, [&](int y, int x) { return image.at(y, width - 1 - x); });
}

Image cropped(const Image& image, Crop crop) {
  return make_image({crop.height, crop.width},
                    [&](int y, int x) { return image.at(crop.top + y, crop.left + x); });
}

Image resized(const Image& image, Size size, Interpolation interpolation) {
  return resized_across(resized_across(image, size.width, interpolation), size.height,
                        interpolation);
}

std::vector<Tensor> convert(const AVFrame& frame, const PictureOptions& options,
                            const av::PictureFormat& first) {
  constexpr int kGuard = 256;
  constexpr std::byte kMark{0xA5};
  std::vector<Tensor> tensors;
  std::vector<std::byte*> slots;
  for (const detail::TensorSpec& spec : detail::output_specs(options, first)) {
    tensors.push_back(Tensor::empty(spec.dtype, spec.shape, [&](std::size_t bytes) {
      const auto memory = std::make_shared<std::vector<std::byte>>(bytes + 2 * kGuard, kMark);
      return std::shared_ptr<void>(memory, memory->data() + kGuard);
    }));
    slots.push_back(tensors.back().data_as<std::byte>());
  }
  detail::Converter(options, first).convert(frame, slots);
  for (const Tensor& tensor : tensors) {
    const auto* start = tensor.data_as<std::byte>();
    const auto* end = start + tensor.byte_count();
    EXPECT_EQ(std::count(start - kGuard, start, kMark) + std::count(end, end + kGuard, kMark),
              2 * kGuard);
  }
  return tensors;
}

Image as_image(const Tensor& tensor, Layout layout) {
  const int channel = layout == Layout::CHW ? 0 : 2;
  const int row = layout == Layout::CHW ? 1 : 0;
  const Shape& shape = tensor.shape();
  const Shape& strides = tensor.strides();
  return make_image({static_cast<int>(shape[row]), static_cast<int>(shape[row + 1])},
                    [&](int y, int x) {
                      const auto value = [&](int c) {
                        return value_at(tensor, c % shape[channel] * strides[channel] +
                                                    y * strides[row] + x * strides[row + 1]);
                      };
                      return Pixel{value(0), value(1), value(2)};
                    });
}

av::PictureFormat format_of(const AVFrame& frame, av::Orientation orientation) {
  return {{frame.height, frame.width}, orientation, frame.format};
}

Image converted(const AVFrame& frame, const PictureOptions& options, av::Orientation orientation) {
  return as_image(convert(frame, options, format_of(frame, orientation)).at(0), options.layout);
}

double levels_off(const Image& actual, const Image& expected) {
  if (actual.size != expected.size) return INFINITY;
  double worst = 0;
  for (std::size_t i = 0; i < actual.pixels.size(); ++i) {
    for (int c = 0; c < 3; ++c) {
      const double error =
          std::abs(actual.pixels[i][c] - std::clamp(expected.pixels[i][c], 0.0, 1.0));
      if (std::isnan(error)) return INFINITY;
      worst = std::max(worst, error);
    }
  }
  return 255 * worst;
}

}  // namespace surereel::pictures
