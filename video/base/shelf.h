#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace surereel::detail {

/// Keeps idle things for reuse: buffers, decoders, decoded pictures. Each shelf has a capacity,
/// all the shelves of a process share one more, and the oldest things go first.
/// Shelves are thread-safe, and are empty in a forked child.
class Shelf {
 public:
  using Item = std::shared_ptr<void>;

  /// What all shelves may hold together, unless one has a greater capacity of its own.
  static constexpr std::size_t kProcessCapacity = std::size_t{512} << 20;

  explicit Shelf(std::size_t capacity);
  Shelf(const Shelf&) = delete;
  Shelf& operator=(const Shelf&) = delete;
  ~Shelf() { clear(); }

  /// Several things may have one key.
  void put(std::int64_t key, Item item, std::size_t bytes) const;
  /// Removes the newest thing with this key, or returns null.
  [[nodiscard]] Item take(std::int64_t key) const;
  /// Removes the thing with the greatest key that is not above this one, or failing that any.
  [[nodiscard]] Item take_nearest(std::int64_t key) const;
  /// These share a thing and leave it in place.
  [[nodiscard]] Item find(std::int64_t key) const;
  [[nodiscard]] Item find_at_or_below(std::int64_t key) const;
  void clear() const;

 private:
  std::size_t capacity_;
};

}  // namespace surereel::detail
