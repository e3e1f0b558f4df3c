#pragma once

#include <exception>
#include <utility>

#include "av/ffmpeg.h"
#include "base/call.h"

namespace surereel::av {

/// Lends the current call to FFmpeg's callbacks, and carries their exceptions across its C frames.
class CallbackGuard {
 public:
  /// Runs a function of FFmpeg's, then throws whatever a callback threw meanwhile.
  template <class Function>
  auto enter(detail::Call& call, Function&& function) {
    call_ = &call;
    const auto status = function();
    call_ = nullptr;
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
    return status;
  }

  /// Runs the body of a callback. Outside `enter`, as during a close, it fails at once.
  template <class Body>
  int callback(Body&& body) noexcept {
    if (call_ == nullptr || failure_) return AVERROR_EXIT;
    try {
      call_->check();
      return body(*call_);
    } catch (...) {
      // If a callback inside this one failed, that is the cause.
      if (!failure_) failure_ = std::current_exception();
      return AVERROR_EXIT;
    }
  }

  [[nodiscard]] bool must_stop() noexcept {
    return callback([](detail::Call& /*call*/) { return 0; }) != 0;
  }
  /// Makes FFmpeg's own protocols notice the deadline.
  [[nodiscard]] AVIOInterruptCB interrupt() noexcept {
    return {[](void* self) { return static_cast<CallbackGuard*>(self)->must_stop() ? 1 : 0; },
            this};
  }

 private:
  detail::Call* call_ = nullptr;
  std::exception_ptr failure_;
};

}  // namespace surereel::av
