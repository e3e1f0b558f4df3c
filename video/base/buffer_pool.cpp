#include "base/buffer_pool.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <new>

#include "base/per_process.h"
#include "base/shelf.h"

namespace surereel::detail {
namespace {

/// Below this, malloc reuses memory well and fresh pages cost little.
constexpr std::size_t kSmallestPooled = 4096;
constexpr std::size_t kSmallestMapped = std::size_t{1} << 20;

struct BufferPool {
  Shelf<std::byte> idle{std::size_t{256} << 20};
};

std::shared_ptr<std::byte> fresh_buffer(std::size_t bytes) {
  if (bytes < kSmallestMapped) {
    void* memory = std::aligned_alloc(kBufferAlignment, bytes);
    if (memory == nullptr) throw std::bad_alloc();
    return {static_cast<std::byte*>(memory), std::free};
  }
  // Mapped, so that large buffers go back to the system instead of fragmenting the heap.
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  madvise(memory, bytes, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(memory), [bytes](void* mapped) { munmap(mapped, bytes); }};
}

}  // namespace

std::shared_ptr<void> pooled_buffer(std::size_t bytes) {
  bytes = (std::max<std::size_t>(bytes, 1) + kBufferAlignment - 1) & ~(kBufferAlignment - 1);
  if (bytes < kSmallestPooled) return fresh_buffer(bytes);
  const auto key = static_cast<std::int64_t>(bytes);
  std::shared_ptr<std::byte> buffer = process_wide<BufferPool>().idle.take(key);
  if (!buffer) buffer = fresh_buffer(bytes);
  void* memory = buffer.get();
  return {memory, [buffer = std::move(buffer), key, bytes](void* /*memory*/) mutable {
            try {
              process_wide<BufferPool>().idle.put(key, std::move(buffer), bytes);
            } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): it is freed instead
            }
          }};
}

}  // namespace surereel::detail
