#pragma once

#include <span>
#include <vector>

#include "convert/recipe.h"
#include "fetch/open_stream.h"

namespace surereel::detail {

/// One frame of some stream, and what to make of it. It owns nothing.
struct Request {
  OpenStream* stream = nullptr;
  FrameNumber frame = 0;
  /// With none, the picture itself is handed back.
  const Recipe* recipe = nullptr;
  Slot slot{};
};

struct Outcome {
  Fate fate = Fate::Lost;
  /// Only for a request with no recipe.
  av::FramePtr picture{};
};

/// Meets requests for any number of streams, in any order and with repeats, and decodes each GOP
/// once for all that want it. It plans, runs the plan, and falls back to surer plans for what did
/// not come. `threads` is as `Options::num_threads`. A caller that knows what it will ask next
/// gives a `forecast`; otherwise each stream makes its own from its past.
[[nodiscard]] std::vector<Outcome> fetch(std::span<const Request> requests, int threads, Call& call,
                                         const std::optional<Forecast>& forecast = {});

}  // namespace surereel::detail
