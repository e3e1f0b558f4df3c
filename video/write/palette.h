#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "av/ffmpeg.h"

namespace surereel::detail {

/// Gives pictures 256 colours of their own, as a GIF needs.
///
/// Colours are counted in cells of 4 x 4 x 4 levels. The group of cells with the most error is
/// split until there are 256 groups, and each gives its mean. A palette is kept for as long as it
/// fits, so that a still scene does not flicker, and the encoder need store only what has changed.
class Palette {
 public:
  /// From RGB24 to PAL8.
  void paint(const AVFrame& rgb, AVFrame& out);

  /// The pixels of one picture that fall in a cell.
  struct Cell {
    std::uint32_t key = 0;
    double count = 0;
    std::array<double, 3> sum{};
  };

 private:
  void count_colours(const AVFrame& rgb);
  /// The sum of squares, or infinity if some cell has no entry.
  [[nodiscard]] double error() const;
  void choose_colours();

  std::vector<Cell> cells_;
  /// By a cell's key, 1 more than its place in `cells_`, and than its place in `colours_`.
  std::vector<std::uint32_t> places_;
  std::vector<std::uint16_t> entries_;
  std::array<std::uint32_t, AVPALETTE_COUNT> colours_{};
  double first_error_ = 0;
};

}  // namespace surereel::detail
