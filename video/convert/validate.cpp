#include <fmt/core.h>

#include <cmath>
#include <stdexcept>
#include <string>

#include "convert/cpu/converter.h"
#include "convert/geometry.h"

namespace surereel::detail {
namespace {

void require(bool holds, const std::string& complaint) {
  if (!holds) throw std::invalid_argument(complaint);
}

bool is_set(const Extent& extent) { return !std::holds_alternative<std::monostate>(extent); }

void check_side(std::string_view option, int side) {
  if (side >= 1 && side <= kMaxSide) return;
  throw std::invalid_argument(
      fmt::format("{} must be from 1 to {}, not {}", option, kMaxSide, side));
}

void check_extent(std::string_view option, const Extent& extent) {
  if (const int* side = std::get_if<int>(&extent)) check_side(option, *side);
  if (const Size* both = std::get_if<Size>(&extent)) {
    check_side(option, both->height);
    check_side(option, both->width);
  }
}

void check_geometry(const PictureOptions& options) {
  if (const auto& crop = options.crop) {
    require(crop->top >= 0 && crop->left >= 0 && crop->height > 0 && crop->width > 0,
            "crop is (top, left, height, width): the first two must not be negative, and the last "
            "two must be positive");
  }
  check_extent("size", options.size);
  check_extent("center_crop", options.center_crop);
  require(options.fit == Fit::Stretch || std::holds_alternative<Size>(options.size),
          "fit needs size=(height, width)");
  require(options.fit != Fit::Contain || !is_set(options.center_crop),
          "center_crop cannot be used with fit=\"contain\"");
  if (options.max_size) {
    check_side("max_size", *options.max_size);
    require(!std::holds_alternative<Size>(options.size),
            "max_size cannot be used when size gives both sides");
    const int* side = std::get_if<int>(&options.size);
    require(side == nullptr || *side <= *options.max_size, "max_size must not be less than size");
  }
}

void check_pixel_budget(const PictureOptions& options) {
  if (!has_pixel_budget(options)) return;
  require(
      !(options.max_pixels || options.min_pixels) || !(is_set(options.size) || options.max_size),
      "max_pixels and min_pixels cannot be used with size or max_size");
  check_side("multiple_of", options.multiple_of);
  require(!std::holds_alternative<Size>(options.size),
          "multiple_of cannot be used when size gives both sides");
  require(options.max_size.value_or(kMaxSide) >= options.multiple_of,
          "max_size must not be less than multiple_of");
  require(options.min_pixels.value_or(0) >= 0, "min_pixels must not be negative");
  if (!options.max_pixels) return;
  require(*options.max_pixels >= options.multiple_of * options.multiple_of,
          "max_pixels must be at least the square of multiple_of");
  require(*options.max_pixels >= options.min_pixels.value_or(0),
          "max_pixels must not be less than min_pixels");
}

void check_statistic(const PictureOptions& options, std::string_view option,
                     const std::vector<float>& values, float least) {
  if (values.empty()) return;
  require(options.dtype != DType::UInt8 && options.dtype != DType::UInt16,
          fmt::format("{} needs a float dtype, not {}", option, name_of(options.dtype)));
  const int channels = channel_count(options);
  require(values.size() == 1 || std::ssize(values) == channels,
          fmt::format("{} needs {}, not {}", option,
                      channels == 1 ? "1 value for gray" : fmt::format("1 or {} values", channels),
                      values.size()));
  // Within these bounds, no step of normalising can overflow a float.
  constexpr float kMost = 1e15F;
  for (const float value : values) {
    require(std::abs(value) >= least && std::abs(value) <= kMost,
            fmt::format("{} must be from {} to {} in size, not {}", option, least, kMost, value));
  }
}

void check_planes(const PictureOptions& options) {
  const bool yuv = options.pixels == Pixels::Yuv;
  require(yuv || !options.borrow, "borrow needs pixels=\"yuv\"");
  if (!yuv) return;
  struct Use {
    std::string_view option;
    bool used;
  };
  for (const Use use : {Use{"size", is_set(options.size)},
                        {"max_size", options.max_size.has_value()},
                        {"max_pixels, min_pixels or multiple_of", has_pixel_budget(options)},
                        {"mean", !options.mean.empty()},
                        {"std", !options.std.empty()},
                        {"tone_map", options.tone_map.value_or(false)},
                        {"a float dtype", options.dtype > DType::UInt16}}) {
    require(!use.used, fmt::format("{} cannot be used with pixels=\"yuv\", which keeps each "
                                   "plane's own size and values",
                                   use.option));
  }
  for (const Use use : {Use{"crop", options.crop.has_value()},
                        {"center_crop", is_set(options.center_crop)},
                        {"flip", options.flip}}) {
    require(!use.used || !options.borrow,
            fmt::format("{} cannot be used with borrow, which gives planes as stored", use.option));
  }
}

}  // namespace

void validate(const PictureOptions& options) {
  check_planes(options);
  check_geometry(options);
  check_pixel_budget(options);
  check_statistic(options, "mean", options.mean, 0);
  check_statistic(options, "std", options.std, 1e-15F);
}

}  // namespace surereel::detail
