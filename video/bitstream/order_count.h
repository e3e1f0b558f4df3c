#pragma once

#include <cstdint>

namespace surereel::detail {

/// H.264 and HEVC send only the low bits of a picture's order count. It is the value with those
/// bits that is nearest to an earlier picture's.
[[nodiscard]] inline std::int64_t order_near(std::int64_t earlier, std::int64_t low, int bits) {
  const std::int64_t range = std::int64_t{1} << bits;
  const std::int64_t ahead = (low - earlier) & (range - 1);
  return earlier + (ahead > range / 2 ? ahead - range : ahead);
}

/// Order counts start again at each closed entry, and a rank goes on rising.
[[nodiscard]] inline std::int64_t rank_in(std::int64_t period, std::int64_t order) {
  return static_cast<std::int64_t>((static_cast<std::uint64_t>(period) << 33U) +
                                   static_cast<std::uint64_t>(order));
}

/// In MPEG-2 and MPEG-4, a B-picture is shown before the anchor that came before it.
[[nodiscard]] inline std::int64_t next_rank(std::int64_t& anchors, bool bidirectional) {
  return bidirectional ? 2 * anchors - 1 : 2 * ++anchors;
}

}  // namespace surereel::detail
