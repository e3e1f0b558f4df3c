#include "tools/sheet/thumbnail.h"

#include <bit>
#include <cmath>
#include <cstdint>
#include <stdexcept>

#include "convert/cpu/kernels/elements.h"

namespace surereel::detail {
namespace {

struct TensorAxis {
  std::int64_t length = 1;
  std::int64_t stride = 0;
};

struct PictureAxes {
  TensorAxis channel;
  TensorAxis row;
  TensorAxis column;
};

PictureAxes axes_of(const Tensor& picture, Layout layout) {
  const auto axis = [&](std::size_t i) {
    return TensorAxis{picture.shape()[i], picture.strides()[i]};
  };
  PictureAxes axes{.channel = {.length = 0}};
  if (picture.shape().size() == 2) axes = {TensorAxis(), axis(0), axis(1)};
  if (picture.shape().size() == 3) {
    axes = layout != Layout::HWC ? PictureAxes{axis(0), axis(1), axis(2)}
                                 : PictureAxes{axis(2), axis(0), axis(1)};
  }
  if ((axes.channel.length != 1 && axes.channel.length != 3 && axes.channel.length != 4) ||
      picture.element_count() == 0) {
    throw std::invalid_argument("a contact sheet needs pictures with one channel, three or four");
  }
  return axes;
}

float from_bfloat16(std::uint16_t bits) { return std::bit_cast<float>(std::uint32_t{bits} << 16); }

template <class Element>
float from_number(Element value) {
  return static_cast<float>(value);
}

template <class Element, float (*ToFloat)(Element) = from_number<Element>>
void average_boxes(const Tensor& picture, const PictureAxes& axes, Thumbnail& into) {
  const auto box = [](int place, int places, const TensorAxis& axis) {
    const std::int64_t first = place * axis.length / places;
    return std::pair(first, std::max(first + 1, (place + 1) * axis.length / places));
  };
  ValueRange range;
  auto pixel = into.pixels.begin();
  for (int y = 0; y < into.size.height; ++y) {
    const auto [top, bottom] = box(y, into.size.height, axes.row);
    for (int x = 0; x < into.size.width; ++x, ++pixel) {
      const auto [left, right] = box(x, into.size.width, axes.column);
      for (int channel = 0; channel < 3; ++channel) {
        const Element* plane =
            picture.data_as<Element>() + channel % axes.channel.length * axes.channel.stride;
        double sum = 0;
        for (std::int64_t row = top; row < bottom; ++row) {
          for (std::int64_t column = left; column < right; ++column) {
            const float value = ToFloat(plane[row * axes.row.stride + column * axes.column.stride]);
            if (!std::isfinite(value)) continue;
            sum += value;
            range.include({value, value});
          }
        }
        (*pixel)[channel] =
            static_cast<float>(sum / static_cast<double>((bottom - top) * (right - left)));
      }
    }
  }
  into.range = range;
}

}  // namespace

Thumbnail make_thumbnail(const Tensor& picture, Layout layout, int longer_side,
                         double pixel_aspect) {
  const PictureAxes axes = axes_of(picture, layout);
  const auto height = static_cast<double>(axes.row.length);
  const double width = static_cast<double>(axes.column.length) * pixel_aspect;
  const auto scaled = [&](double side) {
    return std::max(1, static_cast<int>(std::lround(side * longer_side / std::max(height, width))));
  };
  Thumbnail thumbnail{.size = {scaled(height), scaled(width)}};
  thumbnail.pixels.resize(std::size_t{1} * thumbnail.size.height * thumbnail.size.width);

  // In the order of DType.
  constexpr std::array kAveragers = {average_boxes<std::uint8_t>, average_boxes<std::uint16_t>,
                                     average_boxes<float>,
                                     average_boxes<std::uint16_t, kernels::from_float16>,
                                     average_boxes<std::uint16_t, from_bfloat16>};
  kAveragers.at(static_cast<std::size_t>(picture.dtype()))(picture, axes, thumbnail);
  return thumbnail;
}

}  // namespace surereel::detail
