#include "tools/sheet/layout.h"

#include <fmt/core.h>

#include <cmath>
#include <stdexcept>

#include "tools/sheet/canvas.h"

namespace surereel::detail {
namespace {

constexpr int kSheetGap = 6;
constexpr int kUsualSheetWidth = 1000;
constexpr double kMostSheetPixels = 1 << 25;
/// Room for the longest label, which a cell takes however small its picture.
constexpr int kLeastCellPixels = 4096;

constexpr Rgb8 kSheetBackground = {24, 24, 27};
constexpr Rgb8 kLostTile = {60, 30, 30};
constexpr Rgb8 kTimeInk = {235, 235, 235};
constexpr Rgb8 kIndexInk = {150, 150, 160};
constexpr Rgb8 kDamageInk = {255, 90, 80};

std::string index_text(const SheetTile& tile) {
  return tile.index < 0 ? "" : fmt::format("#{}", tile.index);
}

int text_width(const std::string& text) {
  return static_cast<int>(text.size()) * Canvas::kLetter.width;
}

/// Rows as even as they can be, and full ones where a few columns fewer would do it.
int usual_columns(int count, int cell_width) {
  const int most = std::clamp(kUsualSheetWidth / cell_width, 1, count);
  for (int columns = most; columns * 2 > most; --columns) {
    if (count % columns == 0) return columns;
  }
  const int rows = (count + most - 1) / most;
  return (count + rows - 1) / rows;
}

void draw_thumbnail(Canvas& canvas, const Thumbnail& thumbnail, const ShownColours& colours,
                    int top, int left) {
  auto pixel = thumbnail.pixels.begin();
  for (int y = 0; y < thumbnail.size.height; ++y) {
    for (int x = 0; x < thumbnail.size.width; ++x, ++pixel) {
      Rgb8 shown{};
      std::transform(
          colours.begin(), colours.end(), shown.begin(), [&](const ShownChannel& channel) {
            const float level = (*pixel)[channel.source] * channel.gain + channel.bias;
            return static_cast<std::uint8_t>(std::lround(std::clamp(level, 0.0F, 1.0F) * 255));
          });
      canvas.fill({top + y, left + x, 1, 1}, shown);
    }
  }
}

}  // namespace

std::int64_t tile_count(const SheetOptions& options, std::int64_t available) {
  if (options.count < 1 || options.tile_size < 1 || options.columns.value_or(1) < 1) {
    throw std::invalid_argument("a contact sheet's count, columns and tile_size must be positive");
  }
  if (available < 1) throw std::invalid_argument("there are no frames for a contact sheet");
  const std::int64_t count = std::min(options.count, available);
  const double cell = std::max<double>(std::pow(options.tile_size, 2), kLeastCellPixels);
  if (static_cast<double>(count) * cell > kMostSheetPixels) {
    throw std::invalid_argument(fmt::format(
        "{} pictures of {} pixels make too large a contact sheet; ask for fewer or smaller ones",
        count, options.tile_size));
  }
  return count;
}

std::string clock_text(double seconds) {
  constexpr double kLongest = 1e12;
  if (!(std::abs(seconds) < kLongest)) return "-:--";
  const std::int64_t total = std::llround(std::abs(seconds) * 1000);
  const std::int64_t minutes = total / 60'000;
  const std::string start =
      minutes < 60 ? std::to_string(minutes) : fmt::format("{}:{:02}", minutes / 60, minutes % 60);
  return fmt::format("{}{}:{:02}.{:03}", seconds < 0 && total > 0 ? "-" : "", start,
                     total / 1000 % 60, total % 1000);
}

std::string draw_sheet(std::span<const SheetTile> tiles, const ShownColours& colours,
                       const SheetOptions& options) {
  Size picture = {options.tile_size / 2 + 1, options.tile_size};  // if every tile is empty
  int label_width = 0;
  for (const SheetTile& tile : tiles) {
    if (!tile.thumbnail.pixels.empty()) picture = tile.thumbnail.size;
    label_width = std::max(label_width, text_width(clock_text(tile.pts) + ' ' + index_text(tile)));
  }
  const int scale = 2 * label_width <= picture.width ? 2 : 1;
  const Size cell = {picture.height + (Canvas::kLetter.height + 3) * scale + kSheetGap,
                     std::max(picture.width, label_width) + kSheetGap};
  const int count = static_cast<int>(tiles.size());
  const int columns = std::min(options.columns.value_or(usual_columns(count, cell.width)), count);
  const int rows = (count + columns - 1) / columns;

  Canvas canvas({rows * cell.height + kSheetGap, columns * cell.width + kSheetGap},
                kSheetBackground);
  for (int i = 0; i < count; ++i) {
    const SheetTile& tile = tiles[i];
    const int top = kSheetGap + i / columns * cell.height;
    const int left = kSheetGap + i % columns * cell.width;
    canvas.fill({top, left, picture.height, picture.width}, kLostTile);
    draw_thumbnail(canvas, tile.thumbnail, colours, top, left);

    const int line = top + picture.height + 2 * scale;
    const std::string time = clock_text(tile.pts) + ' ';
    canvas.write(time, line, left, scale, tile.damaged ? kDamageInk : kTimeInk);
    canvas.write(index_text(tile), line, left + text_width(time) * scale, scale,
                 tile.damaged ? kDamageInk : kIndexInk);
  }
  return canvas.to_png();
}

}  // namespace surereel::detail
