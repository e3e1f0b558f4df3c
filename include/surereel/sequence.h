#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace surereel {

/// Items that a ClipLoader asks for one at a time, on the thread that iterates. What the functions
/// throw reaches the caller as itself.
template <class T>
struct Sequence {
  /// Gives the next item, or nothing at the end.
  using Next = std::function<std::optional<T>()>;

  /// Called at the start of each pass, with its epoch.
  std::function<Next(std::int64_t)> start{};
  /// How many items a pass has. Only `ClipLoader::size` needs it.
  std::function<std::int64_t()> size{};

  explicit operator bool() const noexcept { return start != nullptr; }
};

/// The same items in every epoch.
template <class T>
[[nodiscard]] Sequence<T> sequence_of(std::vector<T> items) {
  const auto shared = std::make_shared<const std::vector<T>>(std::move(items));
  const auto start = [shared](std::int64_t /*epoch*/) {
    return [shared, place = std::size_t{0}]() mutable -> std::optional<T> {
      if (place == shared->size()) return std::nullopt;
      return (*shared)[place++];
    };
  };
  return {start, [shared] { return static_cast<std::int64_t>(shared->size()); }};
}

}  // namespace surereel
