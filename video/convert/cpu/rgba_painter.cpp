#include "convert/cpu/rgba_painter.h"

#include <cstdint>

namespace surereel::detail {
namespace {

/// The options for planes of the colours, or of the alpha.
PictureOptions part_of_rgba(PictureOptions options, Pixels pixels) {
  options.pixels = pixels;
  options.layout = Layout::CHW;
  for (std::vector<float>* values : {&options.mean, &options.std}) {
    if (pixels == Pixels::Gray && !values->empty()) values->assign(1, float{values->back()});
  }
  return options;
}

template <class Element>
void interleave_four(const std::byte* planes, std::ptrdiff_t count, std::byte* packed) {
  const auto* __restrict in = reinterpret_cast<const Element*>(planes);
  auto* __restrict out = reinterpret_cast<Element*>(packed);
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    for (std::ptrdiff_t c = 0; c < 4; ++c) out[4 * i + c] = in[c * count + i];
  }
}

}  // namespace

RgbaPainter::RgbaPainter(const PictureOptions& options, const Geometry& geometry)
    : colours_(part_of_rgba(options, Pixels::Rgb), geometry),
      alpha_(part_of_rgba(options, Pixels::Gray), geometry),
      packed_(options.layout == Layout::HWC),
      element_bytes_(size_of(options.dtype)),
      pixels_(std::ptrdiff_t{geometry.canvas.height} * geometry.canvas.width) {}

void RgbaPainter::paint(const PlanarPicture& colours, const PlanarPicture& alpha, std::byte* frame,
                        std::ptrdiff_t channel_stride) {
  if (channel_stride == 0) channel_stride = pixels_ * static_cast<std::ptrdiff_t>(element_bytes_);
  std::byte* const planes = packed_ ? planes_.bytes(4 * channel_stride) : frame;
  colours_.paint(colours, std::array{planes}, channel_stride);
  alpha_.paint(alpha, std::array{planes + 3 * channel_stride}, 0);
  if (!packed_) return;
  (element_bytes_ == 1   ? interleave_four<std::uint8_t>
   : element_bytes_ == 2 ? interleave_four<std::uint16_t>
                         : interleave_four<std::uint32_t>)(planes, pixels_, frame);
}

}  // namespace surereel::detail
