#include "loader/crops.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace surereel::detail::loader {
namespace {

int to_even(double value) { return static_cast<int>(std::nearbyint(std::min(value, 1e9))); }

}  // namespace

Crop choose_crop(const Crop& within, const RandomResizedCrop& range, Dice& dice,
                 double pixel_aspect) {
  const double narrowest = range.ratio.first / pixel_aspect;
  const double widest = range.ratio.second / pixel_aspect;
  constexpr int kAttempts = 10;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    const double area =
        dice.between(range.scale.first, range.scale.second) * within.height * within.width;
    const double ratio = std::exp(dice.between(std::log(narrowest), std::log(widest)));
    const int height = to_even(std::sqrt(area / ratio));
    const int width = to_even(std::sqrt(area * ratio));
    if (height < 1 || height > within.height || width < 1 || width > within.width) continue;
    return {within.top + static_cast<int>(dice.below(within.height - height + 1)),
            within.left + static_cast<int>(dice.below(within.width - width + 1)), height, width};
  }
  // The largest centred region of an allowed shape.
  const int height = std::clamp(to_even(within.width / narrowest), 1, within.height);
  const int width = std::clamp(to_even(within.height * widest), 1, within.width);
  return {within.top + (within.height - height) / 2, within.left + (within.width - width) / 2,
          height, width};
}

Crop same_part(const Crop& part, const Crop& whole, const Crop& other) {
  const auto scaled = [](int start, int length, double from, int to) {
    const int first = std::min(to_even(start / from * to), to - 1);
    return std::pair(first, std::max(to_even((start + length) / from * to) - first, 1));
  };
  const auto [top, height] = scaled(part.top - whole.top, part.height, whole.height, other.height);
  const auto [left, width] = scaled(part.left - whole.left, part.width, whole.width, other.width);
  return {other.top + top, other.left + left, height, width};
}

Crop place_window(Size picture, Size window, int crop, int crops) {
  const int down = picture.height - window.height;
  const int across = picture.width - window.width;
  const double along = static_cast<double>(crop) / (crops - 1);
  return {to_even(down * (down > across ? along : 0.5)),
          to_even(across * (down > across ? 0.5 : along)), window.height, window.width};
}

}  // namespace surereel::detail::loader
