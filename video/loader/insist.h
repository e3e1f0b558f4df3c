#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <stdexcept>

// Checks of a loader's arguments and rows.
namespace surereel::detail::loader {

inline void insist(bool holds, const char* complaint) {
  if (!holds) throw std::invalid_argument(complaint);
}

inline void insist_within(const char* name, std::int64_t value, std::int64_t least,
                          std::int64_t most) {
  if (value >= least && value <= most) return;
  throw std::invalid_argument(
      fmt::format("{} must be from {} to {}, not {}", name, least, most, value));
}

}  // namespace surereel::detail::loader
