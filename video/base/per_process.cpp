#include "base/per_process.h"

#include <pthread.h>

namespace surereel::detail {
namespace {

constinit std::atomic<std::uint32_t> forks{0};

// At load, so that no fork can meet it half done. The handler touches nothing but our own count.
[[gnu::constructor]] void count_forks() {
  pthread_atfork(nullptr, nullptr, [] { forks.fetch_add(1, std::memory_order_relaxed); });
}

}  // namespace

std::uint32_t forks_so_far() noexcept { return forks.load(std::memory_order_relaxed); }

}  // namespace surereel::detail
