#include "os/threads.h"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <condition_variable>
#include <fstream>
#include <system_error>

namespace surereel::detail {
namespace {

/// FFmpeg's frame threads gain nothing beyond this.
constexpr int kMostAutomaticThreads = 16;

struct ThreadBudget {
  std::atomic<int> in_use{0};
  std::atomic<int> quota{0};
};

int own_cgroup_quota() {
  std::ifstream groups("/proc/self/cgroup");
  std::filesystem::path group;
  for (std::string line; std::getline(groups, line);) {
    if (line.starts_with("0::/")) group = line.substr(4);
  }
  return cgroup_quota("/sys/fs/cgroup", group).value_or(CPU_SETSIZE);
}

}  // namespace

std::optional<int> cgroup_quota(const std::filesystem::path& root, std::filesystem::path group) {
  std::optional<int> tightest;
  const auto consider = [&](std::istream& quota_file, std::istream& period_file) {
    double quota = 0;
    double period = 0;
    if (quota_file >> quota && period_file >> period && quota > 0 && period > 0) {
      const int cores = static_cast<int>(std::min<double>(std::ceil(quota / period), CPU_SETSIZE));
      tightest = std::min(cores, tightest.value_or(cores));
    }
  };
  for (;; group = group.parent_path()) {
    std::ifstream both(root / group / "cpu.max");
    consider(both, both);
    if (group.empty()) break;
  }
  std::ifstream v1_quota(root / "cpu/cpu.cfs_quota_us");
  std::ifstream v1_period(root / "cpu/cpu.cfs_period_us");
  consider(v1_quota, v1_period);
  return tightest;
}

int usable_cores() {
  std::atomic<int>& quota = process_wide<ThreadBudget>().quota;
  if (quota == 0) quota = own_cgroup_quota();
  cpu_set_t allowed;
  const int cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                        ? CPU_COUNT(&allowed)
                        : static_cast<int>(std::thread::hardware_concurrency());
  return std::clamp(cores, 1, quota.load());
}

void cap_thread_budget(int threads) { process_wide<ThreadBudget>().quota = threads; }

ThreadLease::ThreadLease(int requested) : count_(requested) {
  std::atomic<int>& in_use = process_wide<ThreadBudget>().in_use;
  if (requested == 0) count_ = std::clamp(usable_cores() - in_use, 1, kMostAutomaticThreads);
  in_use += count_;
}

ThreadLease::~ThreadLease() {
  if (!generation_.inherited()) process_wide<ThreadBudget>().in_use -= count_;
}

void run_on_threads(int count, Call& call, const std::function<void(int)>& work) {
  if (count <= 1) return work(0);
  std::mutex mutex;
  std::condition_variable ended;
  std::exception_ptr failure;
  std::size_t finished = 0;
  const auto attempt = [&](const std::function<void()>& action) {
    try {
      action();
    } catch (...) {
      const std::scoped_lock lock(mutex);
      if (!failure) failure = std::current_exception();
      call.abandon();
    }
  };
  {
    std::vector<std::jthread> threads;
    attempt([&] {
      int unstarted = 1;
      try {
        for (; unstarted < count; ++unstarted) {
          threads.emplace_back([&, worker = unstarted] {
            attempt([&] { work(worker); });
            const std::scoped_lock lock(mutex);
            ++finished;
            ended.notify_one();
          });
        }
      } catch (const std::system_error&) {
        // The process may have no more threads, as under a container's limit. This one stands in.
      }
      work(0);
      for (; unstarted < count; ++unstarted) work(unstarted);
      for (;; call.check()) {
        std::unique_lock lock(mutex);
        if (ended.wait_for(lock, Call::kWaitSlice, [&] { return finished == threads.size(); }))
          break;
      }
    });
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace surereel::detail
