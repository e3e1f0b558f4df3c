#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace surereel::detail {

/// What all shelves may hold together, unless one has a greater capacity of its own.
inline constexpr std::size_t kShelvedBytes = std::size_t{512} << 20;

}  // namespace surereel::detail

// Where all the shelves of a process keep their things, so that the oldest of any type goes first.
// Only `Shelf` uses it, which knows the type of what is its own.
namespace surereel::detail::idle_cache {

using Thing = std::shared_ptr<void>;

/// A shelf's limits. Its address tells its things from others'.
struct Allowance {
  std::size_t bytes;
  std::size_t count;
};

enum class Match : std::uint8_t { Exact, AtOrBelow, Nearest };

void put(const Allowance& shelf, std::int64_t key, Thing thing, std::size_t bytes);
[[nodiscard]] Thing get(const Allowance& shelf, std::int64_t key, Match match, bool remove);
void clear(const Allowance& shelf);

}  // namespace surereel::detail::idle_cache
