#pragma once

#include <list>
#include <memory>
#include <vector>

#include "io/byte_hold.h"
#include "loader/pending_batch.h"
#include "loader/row_draw.h"

namespace surereel::detail::loader {

/// Fills one slot. What goes wrong is recorded there, as a skip or as a failure.
struct ClipJob {
  enum class Stage : std::uint8_t { New, AwaitsDraw, Planned, Ended };

  std::shared_ptr<SharedVideo> video;
  std::shared_ptr<RowDraw> draw;
  /// One of the draw's.
  DrawnClip* drawn = nullptr;
  /// As `Turn::number`.
  std::int64_t turn = 0;
  PendingBatch* batch = nullptr;
  PendingPart* part = nullptr;
  std::int64_t entry = 0;
  /// Rises in the order in which they are due.
  std::int64_t serial = 0;
  Stage stage = Stage::New;

  // Once it is planned:
  /// One, or one for each frame.
  std::vector<std::shared_ptr<const Recipe>> recipes{};
  Forecast forecast{};
  /// The first of a remote clip's bytes, on their way.
  std::vector<ByteHold> bytes{};

  [[nodiscard]] SlotRecord& slot() const { return part->slots[entry]; }
};

using ClipJobs = std::list<ClipJob>;

// Each of these takes jobs of one video.
/// Opens it if need be, chooses each job's frames and recipes, and asks for its bytes. A job whose
/// row's other videos are not yet open must come again.
void plan_jobs(const Settings& settings, ClipJobs& jobs, const Stop& stop);
/// Decodes planned jobs together, so that a GOP is decoded once for all of them.
void read_jobs(const Settings& settings, ClipJobs& jobs, int threads, const Stop& stop);

/// Runs a job's work, and applies `on_error` to what that throws. Returns whether it ended well.
bool attempt(const Settings& settings, const ClipJob& job, const std::function<void()>& work);

}  // namespace surereel::detail::loader
