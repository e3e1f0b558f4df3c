#pragma once

#include <cstddef>
#include <memory>

#include "base/buffer_pool.h"

namespace surereel::detail {

/// Rows of working memory.
struct ScratchRows {
  std::byte* data = nullptr;
  std::ptrdiff_t stride = 0;

  template <class T = std::byte>
  [[nodiscard]] T* row(std::ptrdiff_t y) const {
    return reinterpret_cast<T*>(data + y * stride);
  }
};

/// Pooled working memory, kept from one picture to the next. Each request replaces the last.
class Scratch {
 public:
  [[nodiscard]] std::byte* bytes(std::size_t count) {
    if (count > size_) {
      memory_ = pooled_buffer(count);
      size_ = count;
    }
    return static_cast<std::byte*>(memory_.get());
  }

  /// Rows lie an odd number of cache lines apart, so that a column is spread over the whole cache.
  [[nodiscard]] ScratchRows rows(std::size_t count, std::size_t row_bytes) {
    const std::size_t lines = ((row_bytes + kBufferAlignment - 1) / kBufferAlignment) | 1;
    return {bytes(count * lines * kBufferAlignment),
            static_cast<std::ptrdiff_t>(lines * kBufferAlignment)};
  }

 private:
  std::shared_ptr<void> memory_;
  std::size_t size_ = 0;
};

}  // namespace surereel::detail
