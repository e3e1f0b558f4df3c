#pragma once

#include <filesystem>
#include <functional>
#include <optional>

#include "base/call.h"
#include "base/per_process.h"

namespace surereel::detail {

/// The cores that this process may use: its affinity, capped by its cgroup's quota.
[[nodiscard]] int usable_cores();

/// The tightest CPU quota, in whole cores, from `group` up to the root of a cgroup file system.
[[nodiscard]] std::optional<int> cgroup_quota(const std::filesystem::path& root,
                                              std::filesystem::path group);

/// Lowers this process's budget for good, as one worker among many should.
void cap_thread_budget(int threads);

/// Threads drawn from the process's budget, and given back on destruction.
class ThreadLease {
 public:
  /// An explicit count is always granted. 0 takes what is free, which is at least one.
  explicit ThreadLease(int requested);
  ThreadLease(const ThreadLease&) = delete;
  ThreadLease& operator=(const ThreadLease&) = delete;
  ~ThreadLease();

  [[nodiscard]] int count() const noexcept { return count_; }

 private:
  ForkGeneration generation_;
  int count_;
};

/// Runs `work(0)` on this thread and `work(1)` and up on others, and returns when all have ended.
/// The first exception abandons the call and is rethrown. The threads are not kept, so a fork or
/// an exit never meets an idle one.
void run_on_threads(int count, Call& call, const std::function<void(int)>& work);

}  // namespace surereel::detail
