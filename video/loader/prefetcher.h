#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <exception>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>
#include <vector>

#include "base/call.h"
#include "loader/clip_job.h"
#include "loader/schedule.h"

namespace surereel::detail::loader {

/// Threads that fill an epoch's batches in order, a bounded number ahead of the one consumer.
/// They share the ownership of it, so the consumer must close it, and may then let go at any time.
class Prefetcher : public std::enable_shared_from_this<Prefetcher> {
 public:
  Prefetcher(std::shared_ptr<const Settings> settings, Schedule schedule, std::int64_t first_step);
  Prefetcher(const Prefetcher&) = delete;
  Prefetcher& operator=(const Prefetcher&) = delete;
  ~Prefetcher();

  void start();
  /// Waits for the oldest batch, which stays in place until `pop`. There must be one to come.
  [[nodiscard]] std::shared_ptr<PendingBatch> front(Call& call);
  void pop(const Tensor& delivered);
  /// Returns when the threads have ended, or at once within a MayBlockLoaders, in which case they
  /// end after the clips in hand.
  void close();
  [[nodiscard]] std::stop_token closed() const { return closing_.get_token(); }

 private:
  using Clock = std::chrono::steady_clock;
  /// The batch before the latest, which the consumer is likely about to drop.
  struct Handover {
    std::weak_ptr<void> memory;
    Clock::time_point deadline;
  };
  struct Entry {
    std::shared_ptr<PendingBatch> batch;
    std::int64_t unfinished = 0;
  };

  void work();
  /// One past the last slot of the clip that `next_slot_` starts.
  [[nodiscard]] std::int64_t job_end() const;
  [[nodiscard]] ClipJob take_job();

  const std::shared_ptr<const Settings> settings_;
  const Schedule schedule_;
  std::int64_t window_ = 0;
  /// Files that were encoded alike share decoders.
  std::shared_ptr<const DecoderPool> decoders_;
  std::stop_source closing_;
  /// Cuts short the clips in hand. That makes a demuxer log an error, so it is done only for a
  /// closer that waits.
  std::stop_source interrupting_;

  std::mutex mutex_;
  std::condition_variable room_;
  std::condition_variable finished_;
  /// The batches from `first_step_` on that have a slot taken.
  std::deque<Entry> queue_;
  std::int64_t first_step_;
  std::int64_t next_slot_;
  /// The source whose clips are being handed out.
  std::shared_ptr<SharedVideo> current_;
  std::exception_ptr failure_;
  std::weak_ptr<void> delivered_;
  Handover handover_;

  std::mutex joining_;
  std::vector<std::thread> threads_;
};

}  // namespace surereel::detail::loader
