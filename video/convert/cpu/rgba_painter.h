#pragma once

#include "convert/cpu/painter.h"

namespace surereel::detail {

/// Paints the colours as RGB and the alpha as gray, so both are those of the ordinary passes.
class RgbaPainter {
 public:
  RgbaPainter(const PictureOptions& options, const Geometry& geometry);

  void paint(const PlanarPicture& colours, const PlanarPicture& alpha, std::byte* frame,
             std::ptrdiff_t channel_stride);

 private:
  Painter colours_;
  Painter alpha_;
  bool packed_;
  std::size_t element_bytes_;
  std::ptrdiff_t pixels_;
  Scratch planes_;
};

}  // namespace surereel::detail
