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
  /// The same in a form that one matrix takes to R'G'B', and in which each row has the chroma row
  /// that its number says. Throws UnsupportedError for colours that cannot be converted.
  [[nodiscard]] PlanarPicture unpack_colours(const AVFrame& picture);
  /// Its alpha as a gray picture, which is white if it has none. The result lasts as long.
  [[nodiscard]] PlanarPicture unpack_alpha(const AVFrame& picture);

  /// Whether its pixels are 3 or 4 bytes of RGB.
  [[nodiscard]] static bool is_packed_rgb(const AVFrame& picture);
  void split_packed_rgb(const AVFrame& picture, OutputRows planes);

 private:
  [[nodiscard]] Plane plane_of(const AVFrame& picture, int component, Size size, int sample_size);
  void repeat_chroma_by_field(PlanarPicture& picture);

  std::array<Scratch, 4> planes_;
  std::array<Scratch, 2> field_chroma_;
  Scratch rgb_;
  SwscaleToRgb swscale_;
};

}  // namespace surereel::detail
