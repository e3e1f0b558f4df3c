#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

#include "surereel/sheet.h"
#include "tools/sheet/thumbnail.h"

namespace surereel::detail {

struct SheetTile {
  /// It has no pixels if the frame is lost.
  Thumbnail thumbnail;
  double pts = 0;
  std::int64_t index = 0;
  bool damaged = false;
};

/// One channel on screen, from 0 to 1, is `gain` times the thumbnail's `source` channel, plus
/// `bias`.
struct ShownChannel {
  int source = 0;
  float gain = 1;
  float bias = 0;
};
using ShownColours = std::array<ShownChannel, 3>;

/// How many of `available` pictures a sheet shows. Throws std::invalid_argument for bad options.
[[nodiscard]] std::int64_t tile_count(const SheetOptions& options, std::int64_t available);

/// "0:01.500", or "1:02:03.000" from an hour on.
[[nodiscard]] std::string clock_text(double seconds);

/// The bytes of a PNG file.
[[nodiscard]] std::string draw_sheet(std::span<const SheetTile> tiles, const ShownColours& colours,
                                     const SheetOptions& options);

}  // namespace surereel::detail
