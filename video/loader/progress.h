#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "base/per_process.h"
#include "loader/place.h"
#include "loader/shared_video.h"

namespace surereel::detail::loader {

/// What a loader keeps from pass to pass. It is thread-safe.
class Progress {
 public:
  struct Fields {
    Place place;
    /// Of the latest pass.
    std::vector<SkippedSource> skipped{};
    std::shared_ptr<PassCounters> counters = std::make_shared<PassCounters>();
  };
  /// The fields, for as long as this lives.
  struct Locked {
    std::unique_lock<std::mutex> lock;
    Fields* fields;

    Fields* operator->() const { return fields; }
  };

  explicit Progress(Place place) : fields_{std::move(place)} {}

  [[nodiscard]] Locked lock() { return {std::unique_lock(local_.get().mutex), &fields_}; }
  /// Null with no bytes to fill. A forked child starts with none of its parent's pictures.
  [[nodiscard]] std::shared_ptr<KeptVideos> kept_videos(std::int64_t bytes) {
    const Locked locked = lock();
    std::shared_ptr<KeptVideos>& kept = local_.get().kept;
    if (!kept && bytes > 0) kept = std::make_shared<KeptVideos>(bytes);
    return kept;
  }

 private:
  struct Local {
    std::mutex mutex;
    std::shared_ptr<KeptVideos> kept;
  };

  PerProcess<Local> local_;
  Fields fields_;
};

}  // namespace surereel::detail::loader
