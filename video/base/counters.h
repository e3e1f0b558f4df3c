#pragma once

#include <atomic>
#include <cstdint>

#include "surereel/info.h"

namespace surereel::detail {

/// `Stats` as several threads add to it.
struct Counters {
  std::atomic<std::int64_t> packets_read{0};
  std::atomic<std::int64_t> frames_decoded{0};
  std::atomic<std::int64_t> frames_skipped{0};
  std::atomic<std::int64_t> frames_delivered{0};
  std::atomic<std::int64_t> seeks{0};
  std::atomic<std::int64_t> bytes_read{0};
  std::atomic<std::int64_t> convert_nanoseconds{0};

  [[nodiscard]] Stats snapshot() const {
    return {packets_read,
            frames_decoded,
            frames_skipped,
            frames_delivered,
            seeks,
            bytes_read,
            static_cast<double>(convert_nanoseconds) * 1e-9};
  }
};

}  // namespace surereel::detail
