#pragma once

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "loader/clip_job.h"

namespace surereel::detail::loader {

/// Decides what a thread does next: jobs of one file are planned together, and those that want the
/// same GOPs are read together. It also bounds the open files. The caller locks it.
///
/// A job goes from its file's plan task, by way of `parked_` while its row's other files are opened
/// and `early_` while its batch is not due, to a read task. The task with the oldest job goes
/// first.
class WorkQueue {
 public:
  struct File;
  /// Openers plan the jobs of remote files, which is mostly waiting. Decoders do all the rest.
  enum class Role : std::uint8_t { Decoder, Opener };
  /// GOPs by their places in the table, both ends included.
  struct Gops {
    std::size_t first = 0;
    std::size_t last = 0;

    bool operator==(const Gops&) const = default;
  };
  struct Task {
    File* file = nullptr;
    ClipJobs jobs{};
    /// What it reads. With none, it plans.
    std::optional<Gops> gops{};
    /// It is cheapest to go on from where the one before stops, so it waits for that.
    bool follows = false;
  };
  struct File {
    std::shared_ptr<SharedVideo> video;
    /// Its tasks that wait, by their serials: at most one plan, and reads by their first GOPs.
    std::optional<std::int64_t> plan{};
    std::map<std::size_t, std::int64_t> reads{};
    /// Its tasks in hand.
    bool planning = false;
    std::vector<Gops> reading{};
    /// Its jobs that are parked or early.
    int held = 0;
    /// It counts among the files in use.
    bool in_use = false;
  };
  /// What has ended, for the caller to free once it has let go of its lock.
  struct Ended {
    ClipJobs jobs;
    std::vector<std::shared_ptr<SharedVideo>> videos;
  };

  explicit WorkQueue(int threads) : most_in_use_(kSpareFiles + threads) {}

  void add(ClipJob job);
  /// Lets so many jobs, counting from the first that was added, be read. The rest are only planned.
  void make_due(std::int64_t jobs);
  /// The role's most urgent task that can start now.
  [[nodiscard]] std::optional<Task> take(Role role);
  [[nodiscard]] Ended finish(Task task);
  /// Whether no task waits, and none in hand can lead to another.
  [[nodiscard]] bool is_drained() const {
    return waiting_.empty() && parked_.empty() && early_.empty() && plans_in_hand_ == 0;
  }

 private:
  /// Open files that no thread is reading: so many with rows in flight, and as many again without.
  static constexpr int kSpareFiles = 32;
  static constexpr std::size_t kMostIdleBytes = std::size_t{128} << 20;

  [[nodiscard]] bool can_start(const Task& task, Role role) const;
  void queue_plan(File& file, ClipJob job);
  void queue_read(File& file, ClipJob job);
  void retire(File& file, Ended& ended);

  const int most_in_use_;
  std::unordered_map<const SharedVideo*, File> files_;
  /// By the serial of the first job of each.
  std::map<std::int64_t, Task> waiting_;
  ClipJobs parked_;
  /// By their serials.
  std::map<std::int64_t, ClipJob> early_;
  /// Open files with no jobs, and their bytes, oldest first.
  std::list<std::pair<File*, std::size_t>> idle_;
  std::int64_t serials_ = 0;
  std::int64_t due_ = 0;
  int in_use_ = 0;
  int plans_in_hand_ = 0;
};

}  // namespace surereel::detail::loader
