#pragma once

#include "bitstream/bit_reader.h"

namespace surereel::detail {

/// Two degrees, in quarter turns.
inline constexpr double kMostSlant = 2.0 / 90;

/// What makes a stored picture upright: a turn, and then a mirroring from left to right.
struct Orientation {
  /// Counter-clockwise, 0 to 3.
  int quarter_turns = 0;
  bool mirrored = false;
  /// The turn is more than `kMostSlant` from those quarters.
  bool slanted = false;

  bool operator==(const Orientation&) const = default;
};

/// A pixel's width and height as it is displayed. Zeros mean that it is not known.
struct PixelAspect {
  int width = 0;
  int height = 0;

  [[nodiscard]] bool is_known() const { return width > 0 && height > 0; }
  bool operator==(const PixelAspect&) const = default;
};

/// From the payload of a display orientation SEI message.
[[nodiscard]] Orientation read_sei_orientation(ByteSpan payload);

}  // namespace surereel::detail
