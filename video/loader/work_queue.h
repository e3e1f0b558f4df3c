#pragma once

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "loader/clip_job.h"

namespace surereel::detail::loader {

/// Decides what a thread does next: jobs of one file are planned together, and those that want the
/// same GOPs are read together. It also keeps the set of open files. The caller locks it.
class WorkQueue {
 public:
  struct File;
  /// Openers plan the jobs of remote files, which is mostly waiting. Decoders do all the rest.
  enum class Crew : std::uint8_t { Decoders, Openers };
  /// GOPs by their places in the table, both ends included.
  struct Gops {
    std::size_t first = 0;
    std::size_t last = 0;

    bool operator==(const Gops&) const = default;
  };
  struct Errand {
    File* file = nullptr;
    SharedVideo* video = nullptr;
    ClipJobs jobs{};
    /// What it reads. With none, it plans.
    std::optional<Gops> gops{};
    /// It is cheapest to go on from where the one before stops, so it waits for that.
    bool follows = false;
  };
  struct File {
    std::string identity;
    std::unique_ptr<SharedVideo> video;
    bool remote = false;
    /// Its errands that wait, by their serials: at most one plan, and reads by their first GOPs.
    std::optional<std::int64_t> plan{};
    std::map<std::size_t, std::int64_t> reads{};
    /// Its errands in hand.
    bool planning = false;
    std::vector<Gops> reading{};
    /// Its jobs that are planned but not yet due.
    int early = 0;
    /// It counts among the files in use.
    bool in_use = false;
  };
  /// What has ended, for the caller to free once it has let go of its lock.
  struct Ended {
    ClipJobs jobs;
    std::vector<std::unique_ptr<SharedVideo>> videos;
  };

  WorkQueue(const Settings& settings, Commons commons, int threads)
      : settings_(settings), commons_(std::move(commons)), most_in_use_(kSpareFiles + threads) {}

  void add(ClipJob job);
  /// Lets so many jobs, counting from the first that was added, be read. The rest are only planned.
  void make_due(std::int64_t jobs);
  /// The crew's most urgent errand that can start now.
  [[nodiscard]] std::optional<Errand> take(Crew crew);
  [[nodiscard]] Ended finish(Errand errand);
  /// Whether no errand waits, and none in hand can lead to another.
  [[nodiscard]] bool is_drained() const {
    return waiting_.empty() && early_.empty() && plans_in_hand_ == 0;
  }

 private:
  /// Open files that no thread is reading: so many with rows in flight, and as many again without.
  static constexpr int kSpareFiles = 32;
  static constexpr std::size_t kMostIdleBytes = std::size_t{128} << 20;

  [[nodiscard]] bool can_start(const Errand& errand, Crew crew) const;
  void queue_read(File& file, ClipJobs job);
  void rest(File& file, Ended& ended);

  const Settings& settings_;
  const Commons commons_;
  const int most_in_use_;
  std::unordered_map<std::string, File> files_;
  /// By the serial of the first job of each.
  std::map<std::int64_t, Errand> waiting_;
  /// Planned jobs that are not yet due, by their serials.
  std::map<std::int64_t, std::pair<File*, ClipJobs>> early_;
  /// Open files with no jobs, and their bytes, oldest first.
  std::list<std::pair<File*, std::size_t>> idle_;
  std::int64_t serials_ = 0;
  std::int64_t due_ = 0;
  int in_use_ = 0;
  int plans_in_hand_ = 0;
};

}  // namespace surereel::detail::loader
