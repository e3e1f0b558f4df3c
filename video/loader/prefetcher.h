#pragma once

#include <array>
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
///
/// If only the batch that the consumer waits for were decoded, threads would idle while the last of
/// its clips are finished. So while it waits, and only then, they may begin one batch more. By then
/// a loop has dropped the batch before its last, so it never holds more than `prefetch` + 2 at
/// once.
///
/// The threads share the ownership of this, so the consumer must close it, and may then let go.
class Prefetcher : public std::enable_shared_from_this<Prefetcher> {
 public:
  Prefetcher(std::shared_ptr<const Settings> settings, std::shared_ptr<PassCounters> counters,
             std::shared_ptr<KeptVideos> kept);
  Prefetcher(const Prefetcher&) = delete;
  Prefetcher& operator=(const Prefetcher&) = delete;
  ~Prefetcher();

  /// Only before it is shared.
  [[nodiscard]] std::weak_ptr<const PassResources> resources() const { return resources_; }
  /// Returns whether the consumer will have to wait for the oldest batch, and so makes more room.
  [[nodiscard]] bool begin_waiting();
  /// Whether another batch may be in the making.
  [[nodiscard]] bool has_room();
  /// Whether the last batch has been submitted and popped.
  [[nodiscard]] bool is_spent();
  /// The jobs may be those of earlier batches too. `last` lets the threads end when they are done.
  void submit(std::shared_ptr<PendingBatch> batch, ClipJobs jobs, bool last);
  /// Waits for the oldest batch, which stays in place until `pop`.
  [[nodiscard]] std::shared_ptr<PendingBatch> front(Call& call);
  void pop();
  /// Returns when the threads have ended, or at once within a MayBlockLoaders, in which case they
  /// end after the clips in hand.
  void close();
  [[nodiscard]] std::stop_token closed() const { return closing_.get_token(); }

 private:
  using Role = WorkQueue::Role;
  struct WorkerPool {
    std::condition_variable work_changed;
    std::int64_t jobs_submitted = 0;
    std::int64_t threads = 0;
  };

  [[nodiscard]] WorkerPool& pool_of(Role role) { return pools_.at(static_cast<std::size_t>(role)); }
  void add_workers(Role role, int most);
  /// Wakes one worker of each pool. A worker that finds a task, or ends, calls it in turn.
  void wake();
  /// How many batches may be decoded or ready while the consumer is busy.
  [[nodiscard]] std::int64_t window() const;
  /// Whether one more batch may be decoded.
  [[nodiscard]] bool window_has_room() const;
  void move_window();
  [[nodiscard]] std::int64_t clips_in_first(std::int64_t batches) const;
  void work(Role role);
  /// Lets go of the lock while it works.
  void run(WorkQueue::Task task, std::unique_lock<std::mutex>& lock);

  const std::shared_ptr<const Settings> settings_;
  const int most_threads_;
  std::stop_source closing_;
  /// Cuts short the clips in hand. That makes a demuxer log an error, so it is done only for a
  /// closer that waits.
  std::stop_source interrupting_;

  std::mutex mutex_;
  std::array<WorkerPool, 2> pools_;
  std::condition_variable finished_;
  std::deque<std::shared_ptr<PendingBatch>> batches_;
  /// How many of them are decoded. Those after have their files opened and their bytes asked for.
  std::int64_t due_ = 0;
  // Both are null once it is closed.
  std::shared_ptr<const PassResources> resources_;
  std::unique_ptr<WorkQueue> queue_;
  bool has_had_last_ = false;
  std::exception_ptr failure_;
  bool consumer_waits_ = false;
  std::vector<std::thread> threads_;

  std::mutex joining_;
};

}  // namespace surereel::detail::loader
