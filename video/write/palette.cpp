#include "write/palette.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>

namespace surereel::detail {
namespace {

constexpr std::size_t kCellCount = 1 << 18;

std::uint32_t cell_of(const std::uint8_t* rgb) {
  return (rgb[0] >> 2) << 12 | (rgb[1] >> 2) << 6 | rgb[2] >> 2;
}

struct CellGroup {
  explicit CellGroup(std::span<Palette::Cell> members) : cells(members) {
    double count = 0;
    std::array<double, 3> squares{};
    for (const Palette::Cell& cell : cells) {
      count += cell.count;
      for (int c = 0; c < 3; ++c) {
        mean.at(c) += cell.sum.at(c);
        squares.at(c) += cell.sum.at(c) * cell.sum.at(c) / cell.count;
      }
    }
    for (int c = 0; c < 3; ++c) {
      mean.at(c) /= count;
      squares.at(c) -= mean.at(c) * mean.at(c) * count;
    }
    widest = static_cast<int>(std::ranges::max_element(squares) - squares.begin());
    spread = cells.size() > 1 ? squares.at(widest) : 0;
  }

  std::span<Palette::Cell> cells;
  std::array<double, 3> mean{};
  /// The channel along which it varies most, and the sum of squares there.
  int widest = 0;
  double spread = 0;
};

}  // namespace

void Palette::count_colours(const AVFrame& rgb) {
  cells_.clear();
  places_.assign(kCellCount, 0);
  for (std::ptrdiff_t y = 0; y < rgb.height; ++y) {
    const std::uint8_t* pixel = rgb.data[0] + y * rgb.linesize[0];
    for (int x = 0; x < rgb.width; ++x, pixel += 3) {
      std::uint32_t& place = places_[cell_of(pixel)];
      if (place == 0) {
        cells_.push_back({cell_of(pixel)});
        place = cells_.size();
      }
      Cell& cell = cells_[place - 1];
      ++cell.count;
      cell.sum = {cell.sum[0] + pixel[0], cell.sum[1] + pixel[1], cell.sum[2] + pixel[2]};
    }
  }
}

double Palette::error() const {
  double total = 0;
  for (const Cell& cell : cells_) {
    if (entries_.empty() || entries_[cell.key] == 0) return HUGE_VAL;
    const std::uint32_t colour = colours_.at(entries_[cell.key] - 1);
    for (int c = 0; c < 3; ++c) {
      total +=
          cell.count * std::pow(cell.sum.at(c) / cell.count - (colour >> (16 - 8 * c) & 255), 2);
    }
  }
  return total;
}

void Palette::choose_colours() {
  std::vector<CellGroup> groups{CellGroup(cells_)};
  while (groups.size() < colours_.size()) {
    CellGroup& worst = *std::ranges::max_element(groups, {}, &CellGroup::spread);
    const std::span<Cell> cells = worst.cells;
    const std::size_t above =
        std::ranges::partition(cells, [&](const Cell& cell) {
          return cell.sum.at(worst.widest) / cell.count < worst.mean.at(worst.widest);
        }).size();
    if (worst.spread <= 0 || above == 0 || above == cells.size()) break;
    worst = CellGroup(cells.last(above));
    groups.emplace_back(cells.first(cells.size() - above));
  }
  // FFmpeg takes a palette that equals the first for the one in force, and would store only the
  // indices that changed. An alpha that is still opaque sets the later ones apart.
  const std::uint32_t opaque = entries_.empty() ? 0xFF000000 : 0xFE000000;
  entries_.assign(kCellCount, 0);
  colours_.fill(opaque);
  for (std::size_t entry = 0; entry < groups.size(); ++entry) {
    for (int c = 0; c < 3; ++c)
      colours_.at(entry) |= std::lround(groups[entry].mean.at(c)) << (16 - 8 * c);
    for (const Cell& cell : groups[entry].cells) entries_[cell.key] = entry + 1;
  }
  first_error_ = error();
}

void Palette::paint(const AVFrame& rgb, AVFrame& out) {
  count_colours(rgb);
  if (error() > 1.25 * first_error_) choose_colours();
  for (std::ptrdiff_t y = 0; y < rgb.height; ++y) {
    const std::uint8_t* pixel = rgb.data[0] + y * rgb.linesize[0];
    std::uint8_t* indices = out.data[0] + y * out.linesize[0];
    for (int x = 0; x < rgb.width; ++x, pixel += 3) indices[x] = entries_[cell_of(pixel)] - 1;
  }
  std::memcpy(out.data[1], colours_.data(), sizeof colours_);
}

}  // namespace surereel::detail
