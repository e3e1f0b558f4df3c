#pragma once

#include "plan/dice.h"
#include "surereel/clip_options.h"
#include "surereel/picture.h"

namespace surereel::detail::loader {

/// `pixel_aspect` is a pixel's displayed width over its height.
[[nodiscard]] Crop choose_crop(const Crop& within, const RandomResizedCrop& range, Dice& dice,
                               double pixel_aspect = 1);
/// The part of `other` that `part` is of `whole`.
[[nodiscard]] Crop same_part(const Crop& part, const Crop& whole, const Crop& other);

/// Where one of several windows lies: they are evenly spaced along the side with more room, and
/// centred on the other. The middle one is the centre crop.
[[nodiscard]] Crop place_window(Size picture, Size window, int crop, int crops);

}  // namespace surereel::detail::loader
