#include "loader/schedule.h"

#include <fmt/core.h>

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
  const std::int64_t place = slot / views_ * world_size_ + rank_;
  if (place >= sources_) return kPadding;
  return order_.empty() ? place : order_[place];
}

}  // namespace surereel::detail::loader
