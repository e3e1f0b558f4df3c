#pragma once

#include "surereel/picture.h"

namespace surereel::av {

/// What makes a stored picture upright: a turn, and then a mirroring from left to right.
struct Orientation {
  /// Counter-clockwise, 0 to 3.
  int quarter_turns = 0;
  bool mirrored = false;

  bool operator==(const Orientation&) const = default;
};

/// What is known of a stream's pictures before any is converted.
struct PictureFormat {
  /// As stored.
  Size size;
  Orientation orientation;
  /// An AVPixelFormat. It may be unknown (-1) unless planes are asked for.
  int pixel_format = -1;

  [[nodiscard]] Size upright_size() const {
    return orientation.quarter_turns % 2 == 0 ? size : Size{size.width, size.height};
  }
  bool operator==(const PictureFormat&) const = default;
};

}  // namespace surereel::av
