#pragma once

#include <array>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <stop_token>
#include <thread>
#include <vector>

#include "base/call.h"
#include "loader/work_queue.h"

namespace surereel::detail::loader {

/// Threads that fill the batches which the one consumer submits, the earliest first.
/// They share the ownership of it, so the consumer must close it, and may then let go at any time.
class Prefetcher : public std::enable_shared_from_this<Prefetcher> {
 public:
  Prefetcher(std::shared_ptr<const Settings> settings, std::shared_ptr<PassCounters> counters);
  Prefetcher(const Prefetcher&) = delete;
  Prefetcher& operator=(const Prefetcher&) = delete;
  ~Prefetcher();

  /// Whether another batch may be in the making.
  [[nodiscard]] bool has_room();
  /// Whether the last batch has been submitted and popped.
  [[nodiscard]] bool is_spent();
  /// The jobs may be those of earlier batches too. `last` lets the threads end when they are done.
  void submit(std::shared_ptr<PendingBatch> batch, ClipJobs jobs, bool last);
  /// Waits for the oldest batch, which stays in place until `pop`. Null if there is none.
  [[nodiscard]] std::shared_ptr<PendingBatch> front(Call& call);
  /// `outgoing` is the memory of the batch before, which the consumer is likely about to drop.
  void pop(std::weak_ptr<void> outgoing);
  /// Returns when the threads have ended, or at once within a MayBlockLoaders, in which case they
  /// end after the clips in hand.
  void close();
  [[nodiscard]] std::stop_token closed() const { return closing_.get_token(); }

 private:
  using Clock = std::chrono::steady_clock;
  struct Handover {
    std::weak_ptr<void> memory;
    Clock::time_point deadline;
  };

  using Crew = WorkQueue::Crew;
  struct Hands {
    std::condition_variable work_changed;
    std::int64_t jobs_submitted = 0;
    std::int64_t threads = 0;
  };

  [[nodiscard]] Hands& hands_of(Crew crew) { return crews_.at(static_cast<std::size_t>(crew)); }
  void hire(Crew crew, int most);
  /// One of each crew. Each that finds work, or ends, wakes the next.
  void wake();
  /// Whether one more batch may be decoded.
  [[nodiscard]] bool window_has_room() const;
  void move_window();
  [[nodiscard]] std::int64_t clips_in_first(std::int64_t batches) const;
  void work(Crew crew);
  /// Lets go of the lock while it works.
  void run(WorkQueue::Errand errand, std::unique_lock<std::mutex>& lock);

  const std::shared_ptr<const Settings> settings_;
  const int most_threads_;
  std::stop_source closing_;
  /// Cuts short the clips in hand. That makes a demuxer log an error, so it is done only for a
  /// closer that waits.
  std::stop_source interrupting_;

  std::mutex mutex_;
  std::array<Hands, 2> crews_;
  std::condition_variable finished_;
  std::deque<std::shared_ptr<PendingBatch>> batches_;
  /// How many of them are decoded. Those after have their files opened and their bytes asked for.
  std::int64_t due_ = 0;
  /// Null once it is closed.
  std::unique_ptr<WorkQueue> queue_;
  bool has_had_last_ = false;
  std::exception_ptr failure_;
  Handover handover_;
  std::vector<std::thread> threads_;

  std::mutex joining_;
};

}  // namespace surereel::detail::loader
