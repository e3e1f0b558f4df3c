#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "av/handles.h"
#include "surereel/picture.h"

namespace surereel::detail {

using Rgb8 = std::array<std::uint8_t, 3>;

/// An RGB picture to draw on. What falls outside it is dropped.
class Canvas {
 public:
  /// The room that one letter takes at scale 1.
  static constexpr Size kLetter = {7, 6};

  Canvas(Size size, Rgb8 background);

  void fill(const Crop& area, Rgb8 colour);
  /// The font has the digits and "#-.:". Anything else is a space.
  void write(std::string_view text, int top, int left, int scale, Rgb8 colour);
  [[nodiscard]] std::string to_png() const;

 private:
  av::FramePtr frame_ = av::make_frame();
};

}  // namespace surereel::detail
