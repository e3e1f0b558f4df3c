#include "surereel/sheet.h"

#include <stdexcept>
#include <vector>

#include "convert/geometry.h"
#include "convert/levels.h"
#include "probe/gate.h"
#include "surereel/clip_loader.h"
#include "surereel/error.h"
#include "tools/sheet/layout.h"

namespace surereel {
namespace {

using detail::SheetTile;
using detail::ShownColours;
using detail::ValueRange;

/// The middle of the `place`-th of `count` equal runs. No two are the same.
std::int64_t spread_place(std::int64_t place, std::int64_t count, std::int64_t available) {
  return (2 * place + 1) * available / (2 * count);
}

ShownColours shown_between(float black, float white) {
  const float gain = white > black ? 1 / (white - black) : 0;
  return {{{0, gain, -black * gain}, {1, gain, -black * gain}, {2, gain, -black * gain}}};
}

ShownColours true_colours(const PictureOptions& made_with, DType dtype) {
  ShownColours colours;
  for (int shown = 0; shown < 3; ++shown) {
    const int source = made_with.pixels == Pixels::Bgr ? 2 - shown : shown;
    const detail::Levels levels = detail::levels_of(made_with, dtype, source);
    colours[shown] = {source, static_cast<float>(levels.deviation / levels.white),
                      static_cast<float>(levels.mean)};
  }
  return colours;
}

ShownColours guessed_colours(std::span<const SheetTile> tiles, DType dtype, bool is_plane) {
  ValueRange range = {0, 0};
  for (const SheetTile& tile : tiles) range.include(tile.thumbnail.range);
  // A plane does not say how many of its 16 bits it uses.
  const bool own_depth = is_plane && dtype == DType::UInt16;
  const auto white = static_cast<float>(own_depth ? 1023 : detail::white_of(dtype));
  return shown_between(range.least, std::max(range.greatest, white));
}

/// What is to be shown of Frames or of a Batch, whose first `axes` axes count the frames.
/// Without the options, only their number tells CTHW frames from CHW ones.
template <class Result>
Tensor pictures_of(const Result& result, std::size_t axes,
                   const std::optional<PictureOptions>& made_with) {
  Tensor pictures = result.planes.empty() ? result.data : result.planes.front();
  Shape shape = pictures.shape();
  const std::size_t count = result.index.size();
  if (shape.size() == axes + 3 &&
      (made_with ? made_with->layout == Layout::CTHW
                 : shape[0] * (axes == 2 ? shape[1] : 1) != std::ssize(result.index))) {
    Shape strides = pictures.strides();
    std::swap(shape[axes - 1], shape[axes]);
    std::swap(strides[axes - 1], strides[axes]);
    pictures = Tensor(pictures.owner(), pictures.dtype(), shape, strides);
  }
  if (shape.size() < axes + 2 || result.pts.size() != count || result.damaged.size() != count ||
      shape[0] * (axes == 2 ? shape[1] : 1) != std::ssize(result.index)) {
    throw std::invalid_argument("frames need one picture, time, index and damage flag each");
  }
  return pictures;
}

template <class Result>
SheetTile tile_of(const Result& result, std::int64_t entry, const Tensor& picture,
                  const SheetOptions& options, const std::optional<PictureOptions>& made_with) {
  SheetTile tile{{}, result.pts[entry], result.index[entry], result.damaged[entry]};
  const std::int64_t first_axis = picture.shape()[0];
  const Layout guessed =
      first_axis == 1 || first_axis == 3 || (first_axis == 4 && picture.shape().back() > 4)
          ? Layout::CHW
          : Layout::HWC;
  if (tile.index >= 0) {
    tile.thumbnail =
        detail::make_thumbnail(picture, made_with ? made_with->layout : guessed, options.tile_size);
  }
  return tile;
}

/// That of its frames. Those that were resized are shown as they are.
double pixel_aspect_left_in(const Video& video) {
  const PictureOptions& picture = video.options().picture;
  if (detail::keeps_aspect(picture) || std::holds_alternative<Size>(picture.size)) return 1;
  return picture.rotate ? detail::unless_square(video.info().pixel_aspect.value_or(1)) : 1;
}

std::string draw_decoded(std::span<const SheetTile> tiles, DType dtype, bool is_plane,
                         const SheetOptions& options,
                         const std::optional<PictureOptions>& made_with) {
  detail::require_safe_build();
  const ShownColours colours = made_with && !is_plane ? true_colours(*made_with, dtype)
                                                      : guessed_colours(tiles, dtype, is_plane);
  return detail::draw_sheet(tiles, colours, options);
}

}  // namespace

std::string contact_sheet(const Video& video, const SheetOptions& options, const Stop& stop) {
  const std::int64_t count = detail::tile_count(options, video.size());
  Options plain = video.options();
  PictureOptions& picture = plain.picture;
  if (picture.pixels != Pixels::Gray) picture.pixels = Pixels::Rgb;
  picture.borrow = false;
  picture.dtype = DType::UInt8;
  picture.mean = picture.std = {};
  plain.on_damage = OnDamage::Warn;  // a sheet marks damage
  plain.allocator = {};
  plain.cache_bytes = 0;
  const Video view = video.with_options(plain, stop);
  const double aspect = pixel_aspect_left_in(view);

  std::vector<SheetTile> tiles(count);
  // One at a time, since sixteen whole 8K pictures are 1.6 GB.
  for (std::int64_t place = 0; place < count; ++place) {
    SheetTile& tile = tiles[place];
    tile.index = spread_place(place, count, view.size());
    tile.pts = view.pts()[tile.index];
    try {
      const Frame frame = view.frame(tile.index, stop);
      tile.thumbnail =
          detail::make_thumbnail(frame.data, picture.layout, options.tile_size, aspect);
      tile.damaged = frame.damaged;
    } catch (const DamageError&) {
      tile.damaged = true;
    }
  }
  return detail::draw_sheet(tiles, true_colours(picture, DType::UInt8), options);
}

std::string contact_sheet(const Frames& frames, const SheetOptions& options,
                          const std::optional<PictureOptions>& made_with) {
  const Tensor pictures = pictures_of(frames, 1, made_with);
  const std::int64_t count = detail::tile_count(options, std::ssize(frames));
  std::vector<SheetTile> tiles(count);
  for (std::int64_t place = 0; place < count; ++place) {
    const std::int64_t i = spread_place(place, count, std::ssize(frames));
    tiles[place] = tile_of(frames, i, pictures[i], options, made_with);
  }
  return draw_decoded(tiles, pictures.dtype(), !frames.planes.empty(), options, made_with);
}

std::string contact_sheet(const Batch& batch, const SheetOptions& options,
                          const std::optional<PictureOptions>& made_with) {
  constexpr int kUsualColumns = 8;
  const Tensor clips = pictures_of(batch, 2, made_with);
  const std::int64_t length = clips.shape()[1];
  const std::int64_t rows = detail::tile_count(options, length > 0 ? clips.shape()[0] : 0);
  const std::int64_t columns =
      std::min<std::int64_t>(options.columns.value_or(kUsualColumns), length);
  const SheetOptions grid{rows * columns, static_cast<int>(columns), options.tile_size};

  std::vector<SheetTile> tiles(detail::tile_count(grid, grid.count));
  for (std::int64_t place = 0; place < grid.count; ++place) {
    const std::int64_t clip = place / columns;
    const std::int64_t i = spread_place(place % columns, columns, length);
    tiles[place] = tile_of(batch, clip * length + i, clips[clip][i], options, made_with);
  }
  return draw_decoded(tiles, clips.dtype(), !batch.planes.empty(), grid, made_with);
}

}  // namespace surereel
