#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "plan/selection.h"

namespace surereel::detail {

/// The frames that would do for one sample, both ends included.
struct Window {
  FrameNumber first;
  FrameNumber last;
  FrameNumber ideal;
};

/// One frame from each window, strictly rising, that together take the fewest packets to decode;
/// among equals, the nearest to the ideals. Empty if the windows hold too few frames.
[[nodiscard]] std::optional<std::vector<FrameNumber>> cheapest_frames(
    const FrameTable& table, std::span<const Window> windows);

/// A clip, or the same clip from another of `starts` within `tolerance` seconds if that takes fewer
/// packets to decode; among equals, the nearest. Clips never go backwards.
[[nodiscard]] std::vector<FrameNumber> cheapest_move(
    const FrameTable& table, std::vector<FrameNumber> clip, Segment starts, double tolerance,
    const std::function<std::vector<FrameNumber>(FrameNumber)>& starting_at);

}  // namespace surereel::detail
