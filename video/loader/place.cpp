#include "loader/place.h"

#include <algorithm>
#include <utility>

#include "loader/insist.h"
#include "loader/schedule.h"

namespace surereel::detail::loader {
namespace {

std::int64_t epoch_after(std::int64_t epoch) { return epoch == INT64_MAX ? 0 : epoch + 1; }

/// As `LoaderState::schedule`.
std::string describe_order(const Settings& settings) {
  const ClipOptions& clips = settings.clips;
  const char* order = clips.sampler          ? " order=sampler"
                      : clips.batch_sampler  ? " order=batch_sampler"
                      : settings.rows.stream ? " order=stream"
                                             : "";
  return fmt::format(
      "sources={} clips={} crops={} batch_size={} world_size={} shuffle={} drop_last={}{}",
      settings.rows.count, clips.clips, clips.crops, clips.batch_size, clips.world_size,
      clips.shuffle, clips.drop_last, order);
}

void check_schedule(const LoaderState& state, const Settings& settings) {
  if (state.schedule == describe_order(settings)) return;
  throw std::invalid_argument(
      fmt::format("the state is of a loader with {}, and this one has {}; make them the same, or "
                  "start another epoch with set_epoch",
                  state.schedule, describe_order(settings)));
}

}  // namespace

void Place::set_epoch(std::int64_t epoch) {
  insist(epoch >= 0, "epoch must not be negative");
  epoch_named_ = next_.step > 0 && epoch == next_.epoch;
  if (!epoch_named_) next_ = {.seed = next_.seed, .epoch = epoch};
  reached_ = next_;
}

LoaderState Place::state(const Settings& settings) const {
  LoaderState state = reached_;
  if (state.step > 0) return state;
  state.schedule = describe_order(settings);
  state.offset = position_;
  return state;
}

void Place::restore(LoaderState state, const Settings& settings) {
  if (state.version != LoaderState::kVersion) {
    throw std::invalid_argument(fmt::format("the state has version {}, and this surereel reads {}",
                                            state.version, LoaderState::kVersion));
  }
  check_schedule(state, settings);
  // Where the order is the caller's, it takes a pass to find its end.
  const bool counted = settings.has_own_order();
  const std::int64_t steps = counted ? steps_in_pass(settings) : std::int64_t{1} << 37;
  if (state.epoch < 0 || state.step < 0 || state.step > steps) {
    throw std::invalid_argument(
        fmt::format("there is no step {} of epoch {}{}", state.step, state.epoch,
                    counted ? fmt::format("; an epoch has {}", steps) : ""));
  }
  insist_within("the state's offset", state.offset, 0, INT64_MAX / 2);
  state.finished = state.step > 0 && (counted ? state.step == steps : state.finished);
  if (settings.rows.drop_item && !state.finished) {
    const bool passed = items_dropped_ > state.offset / positions_in_item(settings);
    insist(!passed || state.step == 0,
           "an iterator that has been used cannot resume; make a new loader");
    if (!passed) position_ = state.offset + state.step * settings.clips.batch_size;
  }
  reached_ = next_ = std::move(state);
  epoch_named_ = false;
  ++passes_;
}

std::int64_t Place::next_epoch() const {
  return next_.finished && !epoch_named_ ? epoch_after(next_.epoch) : next_.epoch;
}

LoaderState Place::begin_pass(const Settings& settings) {
  if (next_.step > 0 && !next_.finished) check_schedule(next_, settings);
  reached_ = next_;
  ++passes_;
  return state(settings);
}

void Place::advance(const LoaderState& reached, bool counts) {
  if (reached.epoch != reached_.epoch) return;  // `set_epoch` has chosen another meanwhile
  reached_ = reached;
  if (counts) next_ = {.seed = reached.seed, .epoch = epoch_after(reached.epoch)};
}

std::int64_t Place::use_up_to(std::int64_t position, bool last, const Settings& settings) {
  // What is used cannot be passed over again, so the next pass simply goes on from here.
  next_ = {.seed = next_.seed, .epoch = next_.epoch};
  position_ = last ? 0 : std::max(position_, position);
  const std::int64_t items = position / positions_in_item(settings);
  return items - std::exchange(items_dropped_, last ? 0 : items);
}

std::int64_t steps_in_pass(const Settings& settings) {
  const ClipOptions& clips = settings.clips;
  std::int64_t slots = slot_count(settings.rows.count, clips);
  if (!settings.has_own_order()) {
    const auto& size = clips.batch_sampler ? clips.batch_sampler.size
                       : clips.sampler     ? clips.sampler.size
                                           : settings.rows.stream.size;
    if (!size) throw std::logic_error("the loader has no size, since its sequence has none");
    slots = size() * positions_in_item(settings);
  }
  return (slots + (clips.drop_last ? 0 : clips.batch_size - 1)) / clips.batch_size;
}

}  // namespace surereel::detail::loader
