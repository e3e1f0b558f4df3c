#pragma once

#include <atomic>
#include <cstdint>

namespace surereel::bench {

/// Counts frames. One process writes it and another draws it.
struct Progress {
  std::atomic<std::int64_t> done{0};
  /// 0 if unknown.
  std::atomic<std::int64_t> total{0};
};

}  // namespace surereel::bench
