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

 private:
  std::array<Scratch, 3> planes_;
  SwscaleToRgb swscale_;
};

}  // namespace surereel::detail
