#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "bitstream/packet_facts.h"

namespace surereel::detail {

/// The pictures that a decoder of H.264 or HEVC may hold.
inline constexpr std::size_t kMostHeld = 16;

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

/// Whether more than `depth` of the pictures that were decoded earlier are shown after this one.
[[nodiscard]] inline bool reorders_beyond(std::int64_t depth, std::int64_t order,
                                          std::span<const std::int64_t> earlier) {
  return std::ranges::count_if(earlier, [&](std::int64_t each) { return each > order; }) > depth;
}

/// The I- and P-pictures of MPEG-2 and MPEG-4.
class Anchors {
 public:
  /// Ranks the next picture, once its other facts are known. A B-picture is shown before the anchor
  /// that came before it. If it shows that an anchor is gone, the next P-picture lacks that too.
  void follow(bool bidirectional, PacketFacts& facts) {
    facts.rank = bidirectional ? 2 * count_ - 1 : 2 * ++count_;
    facts.lacks_reference = facts.lacks_reference || (one_is_gone_ && !facts.entry);
    one_is_gone_ = bidirectional && facts.lacks_reference;
    facts.disposable = bidirectional && !facts.lacks_reference;
  }

 private:
  std::int64_t count_ = 0;
  bool one_is_gone_ = false;
};

}  // namespace surereel::detail
