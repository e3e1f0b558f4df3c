#pragma once

#include <atomic>
#include <mutex>
#include <type_traits>

#include "base/per_process.h"

namespace surereel::detail {

/// The result of calling `Make` at first use. It is never destroyed, and a forked child inherits
/// it. Unlike a function's static, it cannot hang a child that was forked while another thread was
/// inside `Make`: that child calls `Make` itself.
template <auto Make>
const auto& once() {
  using Value = std::invoke_result_t<decltype(Make)>;
  struct Turn {
    std::mutex mutex;
  };
  static constinit std::atomic<const Value*> value{nullptr};

  if (value.load(std::memory_order_acquire) == nullptr) {
    const std::lock_guard lock(process_wide<Turn>().mutex);
    if (value.load() == nullptr) value.store(new Value(Make()));
  }
  return *value.load(std::memory_order_acquire);
}

}  // namespace surereel::detail
