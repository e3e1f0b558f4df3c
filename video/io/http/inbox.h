#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "io/http/request.h"

namespace surereel::detail::http {

/// Where the network's thread leaves a transfer's bytes for those who read them.
struct Inbox {
  enum class State : std::uint8_t { Idle, Asked, Done };

  std::mutex mutex;
  std::condition_variable changed;
  State state = State::Idle;
  /// The object's bytes from `offset` on.
  std::int64_t offset = 0;
  std::string bytes;
  /// Why it went idle.
  std::optional<Failure> failure;
  int waiters = 0;
  /// What signs its requests. Readers set it, since the caller's function must not hold up the
  /// network.
  CredentialsPtr credentials;

  /// The readers set these for the network.
  std::atomic<bool> wanted = true;
  std::atomic<bool> awaited = false;
  /// A download that is read forward pauses while its reader is far behind.
  std::atomic<bool> full = false;
  /// What it counts for against the cap on bytes that are fetched ahead.
  std::atomic<std::int64_t> charge = 0;

  [[nodiscard]] bool is_asked() {
    const std::scoped_lock lock(mutex);
    return state == State::Asked;
  }
};

}  // namespace surereel::detail::http
