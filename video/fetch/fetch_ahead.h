#pragma once

#include <span>
#include <vector>

#include "io/byte_hold.h"
#include "plan/planner.h"
#include "stream/stream_index.h"

namespace surereel::detail {

/// Starts the bytes of these steps, and returns a hold for each.
/// `goes_on` is whether the last step's decoder is kept running.
[[nodiscard]] std::vector<ByteHold> hold_steps(const StreamIndex& index,
                                               std::span<const Step> steps, bool goes_on,
                                               Call& call);

/// Starts the bytes that a later `fetch` of these frames will read, as many as there is `room` for.
/// It does not wait. They stay in memory for as long as the holds live.
[[nodiscard]] std::vector<ByteHold> fetch_ahead(const StreamIndex& index,
                                                std::span<const FrameNumber> frames,
                                                std::int64_t room, Call& call);

}  // namespace surereel::detail
