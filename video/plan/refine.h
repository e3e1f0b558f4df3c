#pragma once

#include "plan/cheapest.h"

// A choice that is cheapest by the table is moved, within its GOP, to where it is cheapest by a
// `DecodeCost`. Asking that reads packets, so it is asked only about those that will be decoded.
namespace surereel::detail {

/// For the result of `cheapest_frames`.
[[nodiscard]] std::vector<FrameNumber> refine_frames(const FrameTable& table,
                                                     std::vector<FrameNumber> frames,
                                                     std::span<const Window> windows,
                                                     const DecodeCost& cost);

/// Where to start a clip that the table would start at `start`.
[[nodiscard]] FrameNumber refine_start(const FrameTable& table, FrameNumber start, Window window,
                                       const std::function<std::int64_t(FrameNumber)>& cost_from);

}  // namespace surereel::detail
