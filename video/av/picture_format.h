#pragma once

#include "bitstream/orientation.h"
#include "surereel/picture.h"

namespace surereel::av {

using detail::Orientation;
using detail::PixelAspect;

/// The border of a stored picture that its container leaves out.
struct Margins {
  int top = 0;
  int bottom = 0;
  int left = 0;
  int right = 0;

  bool operator==(const Margins&) const = default;
};

/// What is known of a stream's pictures before any is converted.
struct PictureFormat {
  /// As stored.
  Size size;
  Orientation orientation;
  /// An AVPixelFormat. It may be unknown (-1) unless planes are asked for.
  int pixel_format = -1;
  Margins margins{};
  /// As stored.
  PixelAspect pixel_aspect{};

  /// Margins that would leave nothing are ignored.
  [[nodiscard]] Margins usable_margins() const {
    const bool fit =
        margins.top + margins.bottom < size.height && margins.left + margins.right < size.width;
    return fit ? margins : Margins{};
  }
  /// Turned and cropped as players show it, but in stored pixels.
  [[nodiscard]] Size upright_size() const {
    const auto [top, bottom, left, right] = usable_margins();
    const Size kept{size.height - top - bottom, size.width - left - right};
    return orientation.quarter_turns % 2 == 0 ? kept : Size{kept.width, kept.height};
  }
  [[nodiscard]] PixelAspect upright_pixel_aspect() const {
    const auto [width, height] = pixel_aspect;
    return orientation.quarter_turns % 2 == 0 ? pixel_aspect : PixelAspect{height, width};
  }
  bool operator==(const PictureFormat&) const = default;
};

}  // namespace surereel::av
