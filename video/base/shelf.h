#pragma once

#include "base/idle_cache.h"

namespace surereel::detail {

/// Keeps idle things for reuse: buffers, decoders, decoded pictures. Each shelf has a capacity,
/// all the shelves of a process share one more, and the oldest things go first.
/// Shelves are thread-safe, and are empty in a forked child.
template <class T>
class Shelf {
 public:
  using Item = std::shared_ptr<T>;

  explicit Shelf(std::size_t bytes = kShelvedBytes, std::size_t count = SIZE_MAX)
      : allowance_{bytes, count} {}
  Shelf(const Shelf&) = delete;
  Shelf& operator=(const Shelf&) = delete;
  ~Shelf() { idle_cache::clear(allowance_); }

  /// Several things may have one key.
  void put(std::int64_t key, Item item, std::size_t bytes) const {
    idle_cache::put(allowance_, key, std::move(item), bytes);
  }
  /// Removes the newest thing with this key, or returns null.
  [[nodiscard]] Item take(std::int64_t key) const { return get(key, Match::Exact, true); }
  /// Removes the thing with the greatest key that is not above this one, or failing that any.
  [[nodiscard]] Item take_nearest(std::int64_t key) const { return get(key, Match::Nearest, true); }
  /// These share a thing and leave it in place.
  [[nodiscard]] Item find(std::int64_t key) const { return get(key, Match::Exact, false); }
  [[nodiscard]] Item find_at_or_below(std::int64_t key) const {
    return get(key, Match::AtOrBelow, false);
  }

 private:
  using Match = idle_cache::Match;

  [[nodiscard]] Item get(std::int64_t key, Match match, bool remove) const {
    return std::static_pointer_cast<T>(idle_cache::get(allowance_, key, match, remove));
  }

  idle_cache::Allowance allowance_;
};

}  // namespace surereel::detail
