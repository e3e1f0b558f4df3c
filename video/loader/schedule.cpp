#include "loader/schedule.h"

#include <fmt/core.h>

#include <numeric>
#include <utility>

namespace surereel::detail::loader {

std::int64_t slot_count(std::int64_t sources, const ClipOptions& clips) {
  const std::int64_t share =
      (sources + (clips.drop_last ? 0 : clips.world_size - 1)) / clips.world_size;
  const std::int64_t slots = share * clips.clips * clips.crops;
  return clips.drop_last ? slots - slots % clips.batch_size : slots;
}

std::int64_t step_count(std::int64_t sources, const ClipOptions& clips) {
  return (slot_count(sources, clips) + clips.batch_size - 1) / clips.batch_size;
}

std::string describe_schedule(std::int64_t sources, const ClipOptions& clips) {
  return fmt::format(
      "sources={} clips={} crops={} batch_size={} world_size={} shuffle={} drop_last={}", sources,
      clips.clips, clips.crops, clips.batch_size, clips.world_size, clips.shuffle, clips.drop_last);
}

Schedule::Schedule(std::int64_t sources, const ClipOptions& clips, std::uint64_t seed,
                   std::int64_t epoch)
    : seed_(seed),
      epoch_(epoch),
      views_(std::int64_t{clips.clips} * clips.crops),
      slots_(slot_count(sources, clips)) {
  std::vector<std::int64_t> all(sources);
  std::iota(all.begin(), all.end(), 0);
  if (clips.shuffle) {
    Dice dice{seed_, epoch_};
    for (std::int64_t left = sources; left > 1; --left) {
      std::swap(all[left - 1], all[dice.below(left)]);
    }
  }
  order_.resize((slots_ + views_ - 1) / views_);
  std::int64_t place = clips.rank;
  for (std::int64_t& source : order_) {
    source = place < sources ? all[place] : kPadding;
    place += clips.world_size;
  }
}

Dice Schedule::dice(std::int64_t source, int clip) const {
  return {seed_, epoch_, static_cast<std::uint64_t>(source), static_cast<std::uint64_t>(clip)};
}

}  // namespace surereel::detail::loader
