#pragma once

#include <cstdint>
#include <list>
#include <memory>
#include <utility>

namespace surereel::detail {

/// Keeps some bytes of a slow store in memory, or on their way there. Letting go of it calls off
/// those that have not come and that nothing else holds.
class ByteHold {
 public:
  /// In the order of the file. `end` is where the block's bytes end.
  void add(std::int64_t end, std::shared_ptr<const void> block) {
    blocks_.emplace_back(end, std::move(block));
  }
  /// For a store that starts at this offset of the one that made the hold.
  void count_from(std::int64_t offset) {
    for (auto& block : blocks_) block.first -= offset;
  }
  /// Lets go of the bytes before `offset`, so that a long run is never in memory all at once.
  void pass(std::int64_t offset) {
    while (!blocks_.empty() && blocks_.front().first <= offset) blocks_.pop_front();
  }

 private:
  std::list<std::pair<std::int64_t, std::shared_ptr<const void>>> blocks_;
};

}  // namespace surereel::detail
