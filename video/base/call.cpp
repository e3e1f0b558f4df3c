#include "base/call.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "base/printable.h"
#include "surereel/error.h"

namespace surereel::detail {

Call::Call(const std::string& source, const Options& options, const Stop& stop, Counters& counters,
           std::stop_token closed)
    : source_(source),
      on_warning_(options.on_warning),
      stop_(stop),
      counters_(counters),
      closed_(std::move(closed)),
      timeout_(stop.timeout ? stop.timeout : options.timeout) {
  if (timeout_ && !(timeout_->count() > 0)) {
    throw std::invalid_argument("timeout must be a positive number of seconds");
  }
}

Call::Call(Call& whole, const std::string& source, Counters& counters)
    : whole_(whole.whole_),
      source_(source),
      on_warning_(whole.on_warning_),
      stop_(whole.stop_),
      counters_(counters),
      timeout_(whole.timeout_) {}

void Call::check() {
  if (whole_ != this) return whole_->check();
  if (closed_.stop_requested()) throw CancelledError(source_, "it was closed; open it again");
  if (abandoned_ || stop_.token.stop_requested()) {
    throw CancelledError(source_, "the call was cancelled");
  }
  if (!timeout_ && !stop_.poll) return;
  const Clock::time_point now = Clock::now();
  if (timeout_ && now - start_ > *timeout_) {
    throw TimeoutError(source_, fmt::format("no result within the timeout of {:g} s; try again or "
                                            "allow more time",
                                            timeout_->count()));
  }
  constexpr std::chrono::milliseconds kPollInterval{50};
  if (stop_.poll && std::this_thread::get_id() == caller_ && now - last_poll_ >= kPollInterval) {
    last_poll_ = now;
    stop_.poll();
  }
}

bool Call::can_read_ahead(Clock::time_point began) const {
  return !timeout_ || Clock::now() - began < *timeout_ / 4;
}

void Call::warn(WarningCode code, const std::string& cause) {
  const std::scoped_lock lock(whole_->warnings_mutex_);
  whole_->warnings_.push_back({code, printable(source_ + ": " + cause)});
}

void Call::deliver_warnings() {
  if (!on_warning_) return;
  for (const Warning& warning : std::exchange(warnings_, {})) on_warning_(warning);
}

std::unique_lock<std::mutex> PatientMutex::lock(Call& call) {
  // Not a timed mutex: ThreadSanitizer does not see libstdc++'s timed locks.
  std::unique_lock held(mutex_, std::try_to_lock);
  for (std::chrono::microseconds pause{20}; !held; static_cast<void>(held.try_lock())) {
    call.check();
    std::this_thread::sleep_for(pause);
    pause = std::min(2 * pause, std::chrono::microseconds{2000});
  }
  return held;
}

}  // namespace surereel::detail
