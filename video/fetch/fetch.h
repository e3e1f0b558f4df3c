#pragma once

#include <functional>
#include <span>
#include <vector>

#include "convert/recipe.h"
#include "fetch/open_stream.h"

namespace surereel::detail {

/// Gets a request's place and its picture, on any thread.
using PictureVisitor = std::function<void(std::size_t, const Picture&)>;

/// One frame, and what to make of it. It owns nothing.
struct Request {
  FrameNumber frame = 0;
  /// With none, the picture itself goes to the visitor, or else is handed back.
  const Recipe* recipe = nullptr;
  Slot slot{};
  const PictureVisitor* visitor = nullptr;
};

struct Outcome {
  Fate fate = Fate::Lost;
  /// Only for a request with no recipe and no visitor.
  av::FramePtr picture{};
};

/// Meets requests in any order and with repeats, and decodes each GOP once for all that want it.
/// `threads` is as `Options::num_threads`. A caller that knows what it will ask next gives a
/// `forecast`; otherwise the stream makes one from its past.
[[nodiscard]] std::vector<Outcome> fetch(OpenStream& stream, std::span<const Request> requests,
                                         int threads, Call& call,
                                         const std::optional<Forecast>& forecast = {});
/// One request with no recipe.
[[nodiscard]] Outcome fetch_picture(OpenStream& stream, FrameNumber frame, int threads, Call& call);

}  // namespace surereel::detail
