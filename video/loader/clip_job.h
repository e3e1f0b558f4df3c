#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "loader/pending_batch.h"
#include "loader/shared_video.h"
#include "plan/dice.h"

namespace surereel::detail::loader {

struct Destination {
  PendingBatch* batch = nullptr;
  std::int64_t entry = 0;

  [[nodiscard]] Slot& slot() const { return batch->slots[entry]; }
};

/// One clip, decoded once for all of its crops, which may lie in several batches.
struct ClipJob {
  /// Null for padding.
  std::shared_ptr<SharedVideo> video;
  Dice dice{};
  std::vector<Destination> destinations;
};

/// Fills the job's slots. What goes wrong is recorded in them, as a skip or as a failure.
void run_job(const Settings& settings, ClipJob& job, const Stop& stop);

}  // namespace surereel::detail::loader
