#pragma once

#include <functional>
#include <memory>
#include <span>

#include "base/shelf.h"
#include "fetch/cursor.h"
#include "plan/access_pattern.h"

namespace surereel::detail {

/// Gets any frames of an indexed stream: it plans, leases cursors, runs the plan, and falls back
/// to surer plans for what did not come. It is thread-safe, and starts afresh after a fork.
class Fetcher {
 public:
  /// Gets each frame once, with its place in the request, on any of several threads.
  using Sink = std::function<void(std::size_t, const Picture&)>;

  /// `settings.threads` is as `Options::num_threads`.
  Fetcher(std::shared_ptr<const StreamIndex> index, const DecoderSettings& settings,
          std::int64_t cache_bytes);

  /// `frames` are strictly rising. Throws DamageError for a picture that is lost.
  void fetch(std::span<const FrameNumber> frames, const Sink& sink, Call& call);

 private:
  class Job;

  std::shared_ptr<const StreamIndex> index_;
  DecoderSettings settings_;
  std::int64_t cache_bytes_;
  AccessPattern pattern_;
  /// By the next frame that each can give.
  Shelf cursors_{Shelf::kProcessCapacity};
  Shelf pictures_;
};

}  // namespace surereel::detail
