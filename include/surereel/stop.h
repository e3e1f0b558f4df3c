#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <stop_token>

namespace surereel {

using Seconds = std::chrono::duration<double>;

/// Ways to end one blocking call early. Each takes effect within one packet.
struct Stop {
  /// Replaces `Options::timeout` for this call. Past it, the call throws TimeoutError.
  std::optional<Seconds> timeout{};
  /// On a stop request, the call throws CancelledError.
  std::stop_token token{};
  /// Runs on the caller's thread about every 50 ms. What it throws ends the call.
  std::function<void()> poll{};
};

}  // namespace surereel
