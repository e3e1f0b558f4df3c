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

/// Where in the window a clip that would start at its ideal takes the fewest packets to decode;
/// among equals, the nearest. Clips never go backwards.
[[nodiscard]] FrameNumber cheapest_start(
    const FrameTable& table, Window window,
    const std::function<std::vector<FrameNumber>(FrameNumber)>& starting_at);

}  // namespace surereel::detail
