#pragma once

#include <cstdint>
#include <vector>

#include "surereel/clip_options.h"

namespace surereel::detail::loader {

/// The slots that each rank fills in an epoch, one view a slot.
[[nodiscard]] std::int64_t slot_count(std::int64_t sources, const ClipOptions& clips);

/// What one rank does in one epoch. Slots are numbered through the epoch, so slot s is entry
/// s % batch_size of step s / batch_size. All the views of a source go to one rank.
class Schedule {
 public:
  Schedule(std::int64_t sources, const ClipOptions& clips, std::uint64_t seed, std::int64_t epoch);

  [[nodiscard]] std::int64_t slots() const { return slots_; }
  /// The number of a row. Padding, which evens out the ranks, starts on the epoch's rows again.
  [[nodiscard]] std::int64_t source(std::int64_t slot) const;
  [[nodiscard]] bool is_padding(std::int64_t slot) const { return place_of(slot) >= sources_; }

 private:
  [[nodiscard]] std::int64_t place_of(std::int64_t slot) const {
    return slot / views_ * world_size_ + rank_;
  }

  std::int64_t sources_;
  std::int64_t rank_;
  std::int64_t world_size_;
  std::int64_t views_;
  std::int64_t slots_;
  /// Empty unless they are shuffled.
  std::vector<std::uint32_t> order_;
};

}  // namespace surereel::detail::loader
