#pragma once

#include <atomic>
#include <chrono>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>
#include <type_traits>
#include <vector>

#include "base/counters.h"
#include "surereel/options.h"
#include "surereel/stop.h"

namespace surereel::detail {

/// One blocking call of the public interface: its deadline, its ways to be stopped, and the
/// warnings it has gathered. Every loop and wait is handed one. Threads may share it.
class Call {
 public:
  /// The longest that a wait may go without a `check()`.
  static constexpr std::chrono::milliseconds kWaitSlice{20};

  /// The arguments must outlive it. `closed` is the reader's own token.
  Call(const std::string& source, const Options& options, const Stop& stop, Counters& counters,
       std::stop_token closed = {});

  /// The part of a call that concerns one of its several sources.
  Call(Call& whole, const std::string& source, Counters& counters);

  /// Throws TimeoutError, CancelledError, or whatever the caller's poll throws.
  void check();
  /// Whether a read that began then may go on. Past a quarter of the timeout it should settle for
  /// what it has, or over a slow link a call that needs little would time out on bytes for later.
  [[nodiscard]] bool can_read_ahead(std::chrono::steady_clock::time_point began) const;
  /// Makes the call's other threads stop at their next check.
  void abandon() noexcept { whole_->abandoned_ = true; }

  void warn(WarningCode code, const std::string& cause);
  [[nodiscard]] const std::string& source() const noexcept { return source_; }
  [[nodiscard]] Counters& counters() const noexcept { return counters_; }

  /// Runs `work` and then hands the warnings to the caller, so the handler meets no held lock.
  template <class Work>
  std::invoke_result_t<Work> run(Work&& work) {
    if constexpr (std::is_void_v<std::invoke_result_t<Work>>) {
      run([&] { return work(), true; });
    } else {
      std::optional<std::invoke_result_t<Work>> result;
      try {
        check();
        result.emplace(work());
      } catch (const std::exception&) {
        deliver_warnings();
        throw;
      }
      deliver_warnings();
      return std::move(*result);
    }
  }

 private:
  using Clock = std::chrono::steady_clock;

  void deliver_warnings();

  Call* whole_ = this;
  const std::string& source_;
  const WarningHandler& on_warning_;
  const Stop& stop_;
  Counters& counters_;
  std::stop_token closed_;
  std::optional<Seconds> timeout_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_poll_ = start_;
  std::thread::id caller_ = std::this_thread::get_id();
  std::atomic<bool> abandoned_ = false;
  std::mutex warnings_mutex_;
  std::vector<Warning> warnings_;
};

/// A mutex whose waiters still notice their deadline.
class PatientMutex {
 public:
  [[nodiscard]] std::unique_lock<std::mutex> lock(Call& call);
  [[nodiscard]] std::unique_lock<std::mutex> try_lock() { return {mutex_, std::try_to_lock}; }

 private:
  std::mutex mutex_;
};

}  // namespace surereel::detail
