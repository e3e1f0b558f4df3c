#include "loader/schedule.h"

#include <numeric>
#include <utility>

#include "plan/dice.h"

namespace surereel::detail::loader {

std::int64_t slot_count(std::int64_t sources, const ClipOptions& clips) {
  const std::int64_t share =
      (sources + (clips.drop_last ? 0 : clips.world_size - 1)) / clips.world_size;
  const std::int64_t slots = share * clips.clips * clips.crops;
  return clips.drop_last ? slots - slots % clips.batch_size : slots;
}

Schedule::Schedule(std::int64_t sources, const ClipOptions& clips, std::uint64_t seed,
                   std::int64_t epoch)
    : sources_(sources),
      rank_(clips.rank),
      world_size_(clips.world_size),
      views_(std::int64_t{clips.clips} * clips.crops),
      slots_(slot_count(sources, clips)) {
  if (!clips.shuffle) return;
  order_.resize(sources);
  std::iota(order_.begin(), order_.end(), 0U);
  Dice dice{seed, static_cast<std::uint64_t>(epoch)};
  for (std::int64_t left = sources; left > 1; --left) {
    std::swap(order_[left - 1], order_[dice.below(left)]);
  }
}

std::int64_t Schedule::source(std::int64_t slot) const {
  const std::int64_t place = place_of(slot) % sources_;
  return order_.empty() ? place : order_[place];
}

}  // namespace surereel::detail::loader
