#pragma once

#include <cstdint>

namespace surereel::detail {

/// Bytes of a file, from `begin` up to `end`.
struct ByteExtent {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  [[nodiscard]] std::int64_t size() const { return end - begin; }
};

}  // namespace surereel::detail
