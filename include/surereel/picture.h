#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "surereel/tensor.h"

namespace surereel {

struct Size {
  int height = 0;
  int width = 0;

  bool operator==(const Size&) const = default;
};

struct Crop {
  int top = 0;
  int left = 0;
  int height = 0;
  int width = 0;

  bool operator==(const Crop&) const = default;
};

/// Nothing, one side, or both.
using Extent = std::variant<std::monostate, int, Size>;

enum class Interpolation {
  /// This and `Bicubic` are antialiased, with torch's geometry.
  Bilinear,
  Bicubic,
  /// torch's "nearest-exact". It invents no value, so it suits masks and depth.
  Nearest,
};
enum class Pixels { Rgb, Bgr, Gray, Yuv, Rgba };
/// `CTHW` puts several frames' channels first, as video models take them. One frame is then CHW.
enum class Layout { CHW, HWC, CTHW };

/// How a picture comes to a `size` of another shape.
enum class Fit {
  Stretch,
  /// Keeps the aspect, and crops the centre.
  Cover,
  /// Keeps the aspect, and pads both sides with black, before normalising.
  Contain,
};

/// What a decoded picture becomes. The order is: turn upright, `crop`, `size`, `center_crop`,
/// `flip`, convert.
struct PictureOptions {
  /// Apply the file's rotation and mirroring, and keep its displayed aspect in a resize.
  bool rotate = true;
  std::optional<Crop> crop{};
  /// An int is the shorter side. Rounds as torchvision's Resize does.
  Extent size{};
  /// Caps the longer side.
  std::optional<int> max_size{};
  Interpolation interpolation = Interpolation::Bilinear;
  /// An int is a square. It never pads.
  Extent center_crop{};
  /// Left to right.
  bool flip = false;
  /// `Yuv` gives planes at their own size and depth, with no resizing or normalising. `Rgba` has
  /// straight alpha, which is opaque where the file has none.
  Pixels pixels = Pixels::Rgb;
  /// With `Yuv`: views of the decoder's own planes, as stored, which must not be written.
  bool borrow = false;
  /// Whether PQ and HLG are mapped to BT.709 SDR. By default they are, unless `UInt16` or `Yuv`
  /// asks for the stream's own codes.
  std::optional<bool> tone_map{};
  /// Floats span 0 to 1, and uint16 0 to 65535.
  DType dtype = DType::UInt8;
  /// One value, or one for each channel; float types only.
  std::vector<float> mean{};
  std::vector<float> std{};
  Layout layout = Layout::CHW;
  /// For a `size` that gives both sides.
  Fit fit = Fit::Stretch;
  /// The nearest size whose sides are such multiples, scaled into these bounds on its area, as by
  /// qwen-vl-utils' `smart_resize`. Of the three, only `multiple_of` goes with an int `size`.
  std::optional<int> max_pixels{};
  std::optional<int> min_pixels{};
  int multiple_of = 1;
};

}  // namespace surereel
