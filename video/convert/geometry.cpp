#include "convert/geometry.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "surereel/error.h"

namespace surereel::detail {
namespace {

/// Only the kept part of such a side is ever made.
constexpr int kMaxCoveringSide = 1 << 24;

/// A picture's size in square pixels: its height is kept, and its width follows the pixel aspect.
struct DisplayedSize {
  double height = 0;
  double width = 0;
};

Crop checked_crop(const PictureOptions& options, Size upright) {
  const Crop crop = options.crop.value_or(Crop{0, 0, upright.height, upright.width});
  if (crop.top > upright.height - crop.height || crop.left > upright.width - crop.width) {
    throw std::invalid_argument(fmt::format(
        "crop (top {}, left {}, height {}, width {}) reaches outside the picture, which is {} "
        "high and {} wide",
        crop.top, crop.left, crop.height, crop.width, upright.height, upright.width));
  }
  return crop;
}

/// The arithmetic is `smart_resize`'s, step for step, since models' token counts depend on it.
Size budgeted_size(const PictureOptions& options, DisplayedSize cropped) {
  const double multiple = options.multiple_of;
  const auto both = [&](auto multiples_in) {
    return std::pair(std::max(1.0, multiples_in(cropped.height)) * multiple,
                     std::max(1.0, multiples_in(cropped.width)) * multiple);
  };
  const double area = cropped.height * cropped.width;
  auto sides = both([&](double side) { return std::nearbyint(side / multiple); });
  if (options.max_pixels && sides.first * sides.second > *options.max_pixels) {
    const double excess = std::sqrt(area / *options.max_pixels);
    sides = both([&](double side) { return std::floor(side / excess / multiple); });
  } else if (options.min_pixels && sides.first * sides.second < *options.min_pixels) {
    const double growth = std::sqrt(*options.min_pixels / area);
    sides = both([&](double side) { return std::ceil(side * growth / multiple); });
  }
  if (const double longer = std::max(sides.first, sides.second); longer > kMaxSide) {
    throw std::invalid_argument(
        fmt::format("min_pixels, max_pixels and multiple_of make a side {:.0f}, and the most is {}",
                    longer, kMaxSide));
  }
  return {static_cast<int>(sides.first), static_cast<int>(sides.second)};
}

/// The nearest multiple that `max_size` allows.
int rounded_side(const PictureOptions& options, double side) {
  const int multiple = options.multiple_of;
  if (multiple == 1) return static_cast<int>(side);
  const int most = options.max_size.value_or(kMaxSide) / multiple;
  return std::clamp(static_cast<int>(std::nearbyint(side / multiple)), 1, most) * multiple;
}

/// Truncates where torchvision's Resize does.
Size resized_size(const PictureOptions& options, DisplayedSize cropped) {
  if (const Size* both = std::get_if<Size>(&options.size)) return *both;
  const int* side = std::get_if<int>(&options.size);
  if (has_pixel_budget(options) && side == nullptr && !options.max_size) {
    return budgeted_size(options, cropped);
  }
  // A pixel aspect such as 32/27 is not exact, and must not cost a whole pixel.
  const auto whole = [](double length) { return std::max(1.0, std::floor(length + 1e-10)); };
  double shorter = std::min(cropped.height, cropped.width);
  double longer = std::max(cropped.height, cropped.width);
  if (side != nullptr) {
    longer = whole(*side * longer / shorter);
    shorter = *side;
  }
  if (options.max_size && longer > *options.max_size) {
    shorter = *options.max_size * shorter / longer;
    longer = *options.max_size;
  }
  if (side != nullptr && longer > kMaxSide) {
    throw std::invalid_argument(
        fmt::format("size {} makes the longer side {:.0f}, and the most is {}; set max_size", *side,
                    longer, kMaxSide));
  }
  if (cropped.width > cropped.height) std::swap(shorter, longer);
  return {rounded_side(options, whole(longer)), rounded_side(options, whole(shorter))};
}

/// The size, of the picture's own aspect, that just covers the box or just goes into it.
Size fitted_size(Fit fit, DisplayedSize cropped, Size box) {
  if (fit == Fit::Stretch) return box;
  const double down = box.height / cropped.height;
  const double across = box.width / cropped.width;
  const double scale = fit == Fit::Cover ? std::max(down, across) : std::min(down, across);
  const auto scaled = [scale](double side) {
    if (side * scale > kMaxCoveringSide) {
      throw std::invalid_argument("the picture is too narrow to cover size; crop it first");
    }
    return std::max(1, static_cast<int>(std::lround(side * scale)));
  };
  return {scaled(cropped.height), scaled(cropped.width)};
}

Size kept_size(const PictureOptions& options, Size resized) {
  Size kept = resized;
  if (const int* side = std::get_if<int>(&options.center_crop)) kept = {*side, *side};
  if (const Size* both = std::get_if<Size>(&options.center_crop)) kept = *both;
  if (kept.height > resized.height || kept.width > resized.width) {
    throw std::invalid_argument(fmt::format(
        "center_crop ({}, {}) is larger than the picture, which by then is {} high and {} wide",
        kept.height, kept.width, resized.height, resized.width));
  }
  return kept;
}

/// torchvision uses Python's round(), which takes halves to the even side.
Interval centered(int length, int within) {
  const int half = (within - length) / 2;
  return {half + ((within - length) % 2 != 0 ? half % 2 : 0), length};
}

Interval shown_part(const Axis& axis) {
  const auto edge = [&](int place) {
    return static_cast<int>(std::lround(1.0 * place * axis.crop.length / axis.resized));
  };
  const int start = std::min(edge(axis.kept.start), axis.crop.length - 1);
  return {axis.crop.start + start, std::max(1, edge(axis.kept.last() + 1) - start)};
}

/// The same axis, measured from its other end.
void count_backwards(Axis& axis) {
  axis.crop.start = axis.pixels - 1 - axis.crop.last();
  axis.kept.start = axis.resized - 1 - axis.kept.last();
  axis.reversed = !axis.reversed;
  axis.backwards = true;
}

}  // namespace

kernels::Stretch Axis::stretch(int extent) const {
  const auto scaled = [&](double value) { return value * extent / pixels; };
  return {extent,   scaled(crop.start), scaled(crop.length), resized, kept.start, kept.length,
          reversed, backwards};
}

double pixel_aspect_of(const PictureOptions& options, const av::PictureFormat& format) {
  const av::PixelAspect pixel = format.upright_pixel_aspect();
  return options.rotate && pixel.is_known() ? unless_square(1.0 * pixel.width / pixel.height) : 1;
}

bool keeps_aspect(const PictureOptions& options) {
  return std::holds_alternative<int>(options.size) || options.max_size ||
         has_pixel_budget(options) || options.fit != Fit::Stretch;
}

bool is_across(av::Orientation one, av::Orientation other) {
  return (one.quarter_turns - other.quarter_turns) % 2 != 0;
}

av::PictureFormat turned_to(av::Orientation orientation, av::PictureFormat format) {
  if (is_across(orientation, std::exchange(format.orientation, orientation))) {
    std::swap(format.size.height, format.size.width);
    std::swap(format.pixel_aspect.height, format.pixel_aspect.width);
    std::swap(format.margins.top, format.margins.left);
    std::swap(format.margins.bottom, format.margins.right);
  }
  return format;
}

Geometry plan_geometry(const PictureOptions& options, const av::PictureFormat& first,
                       const std::optional<Crop>& window) {
  if (first.size.height <= 0 || first.size.width <= 0) {
    throw std::invalid_argument("the picture has no size");
  }
  const bool turns = options.rotate && !options.borrow;
  const av::Orientation orientation = turns ? first.orientation : av::Orientation{};
  if (orientation.slanted) {
    throw UnsupportedError("",
                           "it is to be turned by an angle that is not a multiple of 90 degrees; "
                           "rotate=False gives it as stored");
  }
  const Size upright = turns ? first.upright_size() : first.size;
  const Crop crop = checked_crop(options, upright);
  const DisplayedSize displayed{
      1.0 * crop.height,
      crop.width * (keeps_aspect(options) ? pixel_aspect_of(options, first) : 1)};
  const Size box = resized_size(options, displayed);
  const Size resized = fitted_size(options.fit, displayed, box);
  const Size seen{std::min(box.height, resized.height), std::min(box.width, resized.width)};
  const Size kept = kept_size(options, seen);

  Axis down{
      upright.height, {crop.top, crop.height}, resized.height, centered(kept.height, seen.height)};
  Axis across{upright.width,
              {crop.left, crop.width},
              resized.width,
              centered(kept.width, seen.width),
              options.flip};
  if (window) {
    down.kept = {window->top, window->height};
    across.kept = {options.flip ? seen.width - window->left - window->width : window->left,
                   window->width};
  }
  down.kept.start += centered(seen.height, resized.height).start;
  across.kept.start += centered(seen.width, resized.width).start;
  const Interval rows = shown_part(down);
  const Interval columns = shown_part(across);
  const int turn = orientation.quarter_turns;
  if (turn == 1 || turn == 2) count_backwards(down);
  if ((turn >= 2) != orientation.mirrored) count_backwards(across);
  Geometry geometry = turn % 2 == 0 ? Geometry{down, across, false} : Geometry{across, down, true};
  geometry.shown = {rows.start, columns.start, rows.length, columns.length};
  const av::Margins margins = turns ? first.usable_margins() : av::Margins{};
  geometry.rows.pixels = first.size.height;
  geometry.rows.crop.start += margins.top;
  geometry.columns.pixels = first.size.width;
  geometry.columns.crop.start += margins.left;
  geometry.canvas = options.fit == Fit::Contain ? box : geometry.output_size();
  const Size output = geometry.output_size();
  geometry.top = (geometry.canvas.height - output.height) / 2;
  geometry.left = (geometry.canvas.width - output.width + (options.flip ? 1 : 0)) / 2;
  return geometry;
}

}  // namespace surereel::detail
