#pragma once

#include <array>

#include "convert/cpu/scratch.h"
#include "convert/cpu/swscale.h"
#include "convert/planar.h"

namespace surereel::detail {

/// Presents a picture of any pixel format as planes. Those that already are planes are not copied.
class Unpacker {
 public:
  /// The result lasts until the next call, and no longer than `picture`.
  [[nodiscard]] PlanarPicture unpack(const AVFrame& picture);
  /// Its alpha as a gray picture, which is white if it has none. The result lasts as long.
  [[nodiscard]] PlanarPicture unpack_alpha(const AVFrame& picture);

 private:
  [[nodiscard]] Plane plane_of(const AVFrame& picture, int component, Size size, int sample_size);

  std::array<Scratch, 4> planes_;
  SwscaleToRgb swscale_;
};

}  // namespace surereel::detail
