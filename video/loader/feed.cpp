#include "loader/feed.h"

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

#include "loader/insist.h"

namespace surereel::detail::loader {

Feed::Feed(const Settings& settings, const LoaderState& from)
    : settings_(settings),
      seed_(from.seed),
      epoch_(from.epoch),
      views_(std::int64_t{settings.clips.clips} * settings.clips.crops) {
  const ClipOptions& clips = settings.clips;
  if (settings.has_own_order()) {
    schedule_.emplace(settings.rows.count, clips, from.seed, from.epoch);
    const std::int64_t slot = std::min(from.step * clips.batch_size, schedule_->slots());
    turns_ = slot / views_;
    view_ = slot % views_;
    return;
  }
  if (clips.sampler) sampler_ = clips.sampler.start(from.epoch);
  if (clips.batch_sampler) batch_sampler_ = clips.batch_sampler.start(from.epoch);
  if (settings.rows.stream) stream_ = settings.rows.stream.start(from.epoch);
  for (std::int64_t step = 0; step < from.step; ++step) {
    if (!draw_step().empty()) continue;
    throw std::invalid_argument(fmt::format(
        "the state is after {} batches, and the rows ran out after {}", from.step, step));
  }
}

std::vector<Pick> Feed::next() {
  std::vector<Pick> picks = draw_step();
  for (const Pick& pick : picks) {
    Turn& turn = *pick.turn;
    if (!turn.row && turn.source != kPadding) turn.row = settings_.rows.get(turn.source);
  }
  return picks;
}

Dice Feed::dice(const Pick& pick) const {
  const std::uint64_t clip = pick.view / settings_.clips.crops;
  // In the loader's own order a clip is the same wherever it lands. In another, a row may repeat.
  if (schedule_) return {seed_, epoch_, static_cast<std::uint64_t>(pick.turn->source), clip};
  return {seed_, epoch_, static_cast<std::uint64_t>(settings_.clips.rank),
          static_cast<std::uint64_t>(pick.turn->place), clip};
}

std::vector<Pick> Feed::draw_step() {
  const ClipOptions& clips = settings_.clips;
  std::vector<Pick> picks;
  if (batch_sampler_) {
    const std::optional<std::vector<std::int64_t>> numbers = batch_sampler_();
    if (!numbers) return picks;
    insist_within("a batch of the batch_sampler", std::ssize(*numbers) * views_, 1,
                  kMostFramesInBatch);
    for (const std::int64_t number : *numbers) {
      const std::shared_ptr<Turn> turn = turn_of(number);
      for (std::int64_t view = 0; view < views_; ++view) picks.push_back({turn, view});
    }
    return picks;
  }
  while (std::ssize(picks) < clips.batch_size && !ended_) {
    if (!turn_) turn_ = draw_turn();
    ended_ = !turn_;
    if (ended_) break;
    picks.push_back({turn_, view_});
    view_ = (view_ + 1) % views_;
    if (view_ == 0) turn_.reset();
  }
  if (clips.drop_last && std::ssize(picks) < clips.batch_size) picks.clear();
  return picks;
}

std::shared_ptr<Turn> Feed::draw_turn() {
  if (sampler_) {
    const std::optional<std::int64_t> number = sampler_();
    return number ? turn_of(*number) : nullptr;
  }
  Turn turn{.source = turns_, .place = turns_};
  if (schedule_) {
    if (turns_ * views_ >= schedule_->slots()) return nullptr;
    turn.source = schedule_->source(turns_ * views_);
  } else {
    turn.row = stream_();
    if (!turn.row) return nullptr;
  }
  ++turns_;
  return std::make_shared<Turn>(std::move(turn));
}

std::shared_ptr<Turn> Feed::turn_of(std::int64_t sampled) {
  if (sampled < 0 || sampled >= settings_.rows.count) {
    throw std::out_of_range(fmt::format("the sampler gave row {}, and there are {} rows", sampled,
                                        settings_.rows.count));
  }
  return std::make_shared<Turn>(Turn{.source = sampled, .place = turns_++});
}

std::int64_t steps_in_pass(const Settings& settings) {
  const ClipOptions& clips = settings.clips;
  if (settings.has_own_order()) return step_count(settings.rows.count, clips);
  const auto& size = clips.batch_sampler ? clips.batch_sampler.size
                     : clips.sampler     ? clips.sampler.size
                                         : settings.rows.stream.size;
  if (!size) throw std::logic_error("the loader has no size, since its sequence has none");
  if (clips.batch_sampler) return size();
  const std::int64_t slots = size() * clips.clips * clips.crops;
  return (slots + (clips.drop_last ? 0 : clips.batch_size - 1)) / clips.batch_size;
}

std::string describe_order(const Settings& settings) {
  const ClipOptions& clips = settings.clips;
  std::string counts = describe_schedule(settings.rows.count, clips);
  if (settings.has_own_order()) return counts;
  const char* order = clips.sampler ? "sampler" : clips.batch_sampler ? "batch_sampler" : "stream";
  return fmt::format("{} order={}", counts, order);
}

}  // namespace surereel::detail::loader
