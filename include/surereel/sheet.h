#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "surereel/export.h"
#include "surereel/frame.h"
#include "surereel/picture.h"
#include "surereel/stop.h"
#include "surereel/video.h"

namespace surereel {

struct Batch;

/// A sheet of more than 2^25 pixels throws std::invalid_argument.
struct SheetOptions {
  /// The most pictures to show. They are spread evenly.
  std::int64_t count = 16;
  /// By default, enough to fill about 1,000 pixels.
  std::optional<int> columns{};
  /// The longer side of each picture.
  int tile_size = 240;
};

/// The bytes of a PNG file: a grid of frames, each above its time and its index. The label of a
/// damaged frame is red, and a lost frame is an empty tile. The Video's cropping, resizing and
/// flipping are shown, in true colours whatever its dtype, channel order and normalising.
[[nodiscard]] SUREREEL_API std::string contact_sheet(const Video& video,
                                                     const SheetOptions& options = {},
                                                     const Stop& stop = {});

/// Given the options that they were `made_with`, frames are shown in true colours. Otherwise they
/// are taken as RGB, the layout is read from the shape, and floats beyond 0 to 1 are stretched to
/// fit. Of YUV planes, the first is shown in grey.
[[nodiscard]] SUREREEL_API std::string contact_sheet(
    const Frames& frames, const SheetOptions& options = {},
    const std::optional<PictureOptions>& made_with = std::nullopt);

/// One row for each of the first `count` clips, with at most `columns` (8 by default) of its
/// frames. A clip that is not valid is a row of empty tiles.
[[nodiscard]] SUREREEL_API std::string contact_sheet(
    const Batch& batch, const SheetOptions& options = {},
    const std::optional<PictureOptions>& made_with = std::nullopt);

}  // namespace surereel
