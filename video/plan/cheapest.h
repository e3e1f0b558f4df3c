#pragma once

#include <optional>
#include <span>
#include <vector>

#include "index/frame_table.h"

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

}  // namespace surereel::detail
