#include "plan/refine.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace surereel::detail {
namespace {

/// Encoders' patterns of references repeat within so many frames.
constexpr FrameNumber kLongestPattern = 32;
/// Each cost goes through its GOP from the key, so in a very long one only the start is refined.
constexpr FrameNumber kDeepest = 1024;

}  // namespace

FrameNumber refine_start(const FrameTable& table, FrameNumber start, Window window,
                         const std::function<std::int64_t(FrameNumber)>& cost_from) {
  const std::size_t gop = table.gop_of(start);
  const FrameNumber key = table.gops[gop].first_frame;
  if (start == key || start - key > kDeepest) return start;
  const auto rank_of = [&](FrameNumber frame) {
    return std::pair(cost_from(frame), std::abs(frame - window.ideal));
  };
  auto best = rank_of(start);
  const FrameNumber last = std::min(window.last, start + kLongestPattern);
  for (FrameNumber frame = std::max({window.first, key, start - kLongestPattern});
       frame <= last && table.gop_of(frame) == gop; ++frame) {
    if (const auto rank = rank_of(frame); rank < best) {
      best = rank;
      start = frame;
    }
  }
  return start;
}

std::vector<FrameNumber> refine_frames(const FrameTable& table, std::vector<FrameNumber> frames,
                                       std::span<const Window> windows, const DecodeCost& cost) {
  for (std::size_t place = 0; cost && place < frames.size(); ++place) {
    Window window = windows[place];
    if (place > 0) window.first = std::max(window.first, frames[place - 1] + 1);
    if (place + 1 < frames.size()) window.last = std::min(window.last, frames[place + 1] - 1);
    const std::size_t gop = table.gop_of(frames[place]);
    const FrameNumber key = table.gops[gop].first_frame;
    const auto is_near = [&](FrameNumber frame) {
      return table.gop_of(frame) <= gop && frame - key <= kDeepest + kLongestPattern;
    };
    const std::span<const FrameNumber> together(std::ranges::lower_bound(frames, key),
                                                std::ranges::partition_point(frames, is_near));
    frames[place] = refine_start(table, frames[place], window, [&](FrameNumber frame) {
      frames[place] = frame;
      return cost(together);
    });
  }
  return frames;
}

}  // namespace surereel::detail
