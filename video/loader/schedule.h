#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "surereel/clip_options.h"

namespace surereel::detail::loader {

inline constexpr std::int64_t kPadding = -1;

/// The slots that each rank fills in an epoch, one view a slot.
[[nodiscard]] std::int64_t slot_count(std::int64_t sources, const ClipOptions& clips);
[[nodiscard]] std::int64_t step_count(std::int64_t sources, const ClipOptions& clips);
/// The settings that decide which sources a step holds, as text.
[[nodiscard]] std::string describe_schedule(std::int64_t sources, const ClipOptions& clips);

/// What one rank does in one epoch. Slots are numbered through the epoch, so slot s is entry
/// s % batch_size of step s / batch_size. All the views of a source go to one rank.
class Schedule {
 public:
  Schedule(std::int64_t sources, const ClipOptions& clips, std::uint64_t seed, std::int64_t epoch);

  [[nodiscard]] std::int64_t slots() const { return slots_; }
  /// The number of a row, or `kPadding`.
  [[nodiscard]] std::int64_t source(std::int64_t slot) const;
  [[nodiscard]] std::int64_t view(std::int64_t slot) const { return slot % views_; }

 private:
  std::int64_t sources_;
  std::int64_t rank_;
  std::int64_t world_size_;
  std::int64_t views_;
  std::int64_t slots_;
  /// Empty unless they are shuffled.
  std::vector<std::uint32_t> order_;
};

}  // namespace surereel::detail::loader
