#pragma once

#include <cstddef>
#include <memory>

namespace surereel::detail {

inline constexpr std::size_t kBufferAlignment = 64;

/// Uninitialised, aligned memory that returns to the process's pool when its last owner lets go.
/// That may happen on any thread and at any time, even during exit.
[[nodiscard]] std::shared_ptr<void> pooled_buffer(std::size_t bytes);

}  // namespace surereel::detail
