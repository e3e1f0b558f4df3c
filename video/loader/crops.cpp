#include "loader/crops.h"

#include <algorithm>
#include <cmath>

namespace surereel::detail::loader {
namespace {

int to_even(double value) { return static_cast<int>(std::nearbyint(std::min(value, 1e9))); }

}  // namespace

Crop choose_crop(const Crop& within, const RandomResizedCrop& range, Dice& dice) {
  const auto [narrowest, widest] = range.ratio;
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

Crop place_window(Size picture, Size window, int crop, int crops) {
  const int down = picture.height - window.height;
  const int across = picture.width - window.width;
  const double along = static_cast<double>(crop) / (crops - 1);
  return {to_even(down * (down > across ? along : 0.5)),
          to_even(across * (down > across ? 0.5 : along)), window.height, window.width};
}

}  // namespace surereel::detail::loader
