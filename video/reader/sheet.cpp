#include "surereel/sheet.h"

#include <stdexcept>
#include <vector>

#include "probe/gate.h"
#include "reader/sheet_layout.h"
#include "surereel/error.h"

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

float white_of(DType dtype) {
  if (dtype == DType::UInt8) return 255;
  return dtype == DType::UInt16 ? 65535 : 1;
}

ShownColours true_colours(const PictureOptions& made_with, DType dtype) {
  const auto of_channel = [](const std::vector<float>& values, int channel, float otherwise) {
    return values.empty() ? otherwise : values[channel % values.size()];
  };
  ShownColours colours;
  for (int shown = 0; shown < 3; ++shown) {
    const int source = made_with.pixels == Pixels::Bgr ? 2 - shown : shown;
    colours[shown] = {source, of_channel(made_with.std, source, 1) / white_of(dtype),
                      of_channel(made_with.mean, source, 0)};
  }
  return colours;
}

ShownColours guessed_colours(std::span<const SheetTile> tiles, DType dtype, bool is_plane) {
  ValueRange range = {0, 0};
  for (const SheetTile& tile : tiles) range.include(tile.thumbnail.range);
  // A plane does not say how many of its 16 bits it uses.
  const bool own_depth = is_plane && dtype == DType::UInt16;
  return shown_between(range.least, std::max(range.greatest, own_depth ? 1023 : white_of(dtype)));
}

Layout guessed_layout(const Shape& shape) {
  return shape.size() < 2 || shape[1] == 1 || shape[1] == 3 ? Layout::CHW : Layout::HWC;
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
  plain.allocator = {};
  plain.cache_bytes = 0;
  const Video view = video.with_options(plain, stop);

  std::vector<SheetTile> tiles(count);
  // One at a time, since sixteen whole 8K pictures are 1.6 GB.
  for (std::int64_t place = 0; place < count; ++place) {
    SheetTile& tile = tiles[place];
    tile.index = spread_place(place, count, view.size());
    tile.pts = view.pts()[tile.index];
    try {
      const Frame frame = view.frame(tile.index, stop);
      tile.thumbnail = detail::make_thumbnail(frame.data, picture.layout, options.tile_size);
      tile.damaged = frame.damaged;
    } catch (const DamageError&) {
      if (plain.on_damage == OnDamage::Raise) throw;
      tile.damaged = true;
    }
  }
  return detail::draw_sheet(tiles, true_colours(picture, DType::UInt8), options);
}

std::string contact_sheet(const Frames& frames, const SheetOptions& options,
                          const std::optional<PictureOptions>& made_with) {
  (void)detail::require_safe_build();
  const std::int64_t available = std::ssize(frames);
  const std::int64_t count = detail::tile_count(options, available);
  const bool is_plane = !frames.planes.empty();
  const Tensor& pictures = is_plane ? frames.planes.front() : frames.data;
  if (!pictures.defined() || pictures.shape()[0] != available ||
      std::ssize(frames.pts) != available || std::ssize(frames.damaged) != available) {
    throw std::invalid_argument("frames need one picture, time, index and damage flag each");
  }

  const Layout layout = made_with ? made_with->layout : guessed_layout(pictures.shape());
  std::vector<SheetTile> tiles(count);
  for (std::int64_t place = 0; place < count; ++place) {
    const std::int64_t i = spread_place(place, count, available);
    tiles[place] = {detail::make_thumbnail(pictures[i], layout, options.tile_size), frames.pts[i],
                    frames.index[i], frames.damaged[i]};
  }
  const ShownColours colours = made_with && !is_plane
                                   ? true_colours(*made_with, pictures.dtype())
                                   : guessed_colours(tiles, pictures.dtype(), is_plane);
  return detail::draw_sheet(tiles, colours, options);
}

}  // namespace surereel
