#pragma once

#include <list>
#include <memory>
#include <vector>

#include "io/byte_hold.h"
#include "loader/pending_batch.h"
#include "loader/shared_video.h"
#include "plan/dice.h"

namespace surereel::detail::loader {

/// Fills one slot. What goes wrong is recorded there, as a skip or as a failure.
struct ClipJob {
  Clip clip;
  Dice dice;
  std::shared_ptr<const Framing> framing;
  /// As `Turn::place`.
  std::int64_t turn = 0;
  PendingBatch* batch = nullptr;
  PendingPart* part = nullptr;
  std::int64_t entry = 0;
  /// Rises in the order in which they are due.
  std::int64_t serial = 0;

  // Once it is planned. It has no numbers if there is nothing to read.
  std::vector<FrameNumber> numbers{};
  std::shared_ptr<const Recipe> recipe{};
  Forecast forecast{};
  /// The first of a remote clip's bytes, on their way.
  std::vector<ByteHold> bytes{};

  [[nodiscard]] Slot& slot() const { return part->slots[entry]; }
};

using ClipJobs = std::list<ClipJob>;

/// Opens the video if need be, chooses each job's frames and recipe, and asks for its bytes.
void plan_jobs(const Settings& settings, SharedVideo& video, ClipJobs& jobs, const Stop& stop);
/// Decodes planned jobs together, so that a GOP is decoded once for all of them.
void read_jobs(const Settings& settings, SharedVideo& video, ClipJobs& jobs, int threads,
               const Stop& stop);

/// Runs a job's work, and applies `on_error` to what that throws. Returns whether it ended well.
bool attempt(const Settings& settings, const ClipJob& job, const std::function<void()>& work);

}  // namespace surereel::detail::loader
