#include "loader/feed.h"

#include <utility>

#include "loader/insist.h"

namespace surereel::detail::loader {

Feed::Feed(const Settings& settings, const LoaderState& from, std::int64_t items_dropped,
           OpenFiles& files)
    : settings_(settings),
      files_(files),
      seed_(from.seed),
      epoch_(from.epoch),
      items_(items_dropped),
      ended_(from.finished) {
  if (ended_) return;
  const ClipOptions& clips = settings.clips;
  if (settings.has_own_order()) schedule_.emplace(settings.rows.count, clips, seed_, from.epoch);
  if (clips.sampler) sampler_ = clips.sampler.start(from.epoch);
  if (clips.batch_sampler) batch_sampler_ = clips.batch_sampler.start(from.epoch);
  if (settings.rows.stream) stream_ = settings.rows.stream.start(from.epoch);
}

void Feed::skip_to(const LoaderState& from, const std::function<void()>& passed) {
  if (ended_) return;
  if (schedule_) {
    turns_ = from.step * settings_.clips.batch_size / settings_.views();
    view_ = from.step * settings_.clips.batch_size % settings_.views();
    return;
  }
  const std::int64_t offset = settings_.rows.drop_item ? from.offset : 0;
  for (; items_ < offset / positions_in_item(settings_); passed()) {
    insist(batch_sampler_ ? !draw_step(false).empty() : draw_turn() != nullptr,
           "the state is of a later pass over an iterator, and the rows ran out before that pass");
  }
  turns_ = 0;
  view_ = offset % positions_in_item(settings_);
  for (std::int64_t step = 0; step < from.step; ++step, passed()) {
    if (!draw_step(false).empty()) continue;
    throw std::invalid_argument(fmt::format(
        "the state is after {} batches, and the rows ran out after {}", from.step, step));
  }
}

std::vector<Pick> Feed::next() {
  std::vector<Pick> picks = draw_step(true);
  for (const Pick& pick : picks) take(*pick.turn);
  return picks;
}

void Feed::take(Turn& turn) {
  if (!turn.videos.empty()) return;
  if (!stream_) turn.row = settings_.rows.get(turn.source);
  for (const auto& [name, clip] : turn.row) {
    turn.videos.push_back(files_.take(clip.source, settings_.picture_of(name)));
  }
}

Dice Feed::dice(const Pick& pick) const {
  const std::uint64_t clip = pick.view / settings_.clips.crops;
  // In the loader's own order a clip is the same wherever it lands. In another, a row may repeat.
  if (schedule_) return {seed_, epoch_, static_cast<std::uint64_t>(pick.turn->source), clip};
  return {seed_, epoch_, static_cast<std::uint64_t>(settings_.clips.rank),
          static_cast<std::uint64_t>(pick.turn->number), clip};
}

template <class Next>
auto Feed::draw_item(Next& next) {
  ++items_;  // first, since an error takes an item's place
  auto item = next();
  if (!item) --items_;
  ended_ = !item;
  return item;
}

std::vector<Pick> Feed::draw_step(bool takes) {
  const ClipOptions& clips = settings_.clips;
  const std::int64_t views = settings_.views();
  std::vector<Pick> picks;
  if (batch_sampler_ && !ended_) {
    const std::optional<std::vector<std::int64_t>> numbers = draw_item(batch_sampler_);
    if (!numbers) return picks;
    insist_within("a batch of the batch_sampler", std::ssize(*numbers) * views, 1,
                  kMostFramesInBatch);
    for (const std::int64_t number : *numbers) {
      const std::shared_ptr<Turn> turn = turn_of(number);
      for (std::int64_t view = 0; view < views; ++view) picks.push_back({turn, view});
    }
    return picks;
  }
  while (std::ssize(picks) < clips.batch_size && !ended_) {
    if (!turn_) turn_ = draw_turn();
    if (!turn_) break;
    // At once, since a stream may put its next row's file at the same path.
    if (takes && stream_) take(*turn_);
    picks.push_back({turn_, view_});
    view_ = (view_ + 1) % views;
    if (view_ == 0) turn_.reset();
  }
  if (clips.drop_last && std::ssize(picks) < clips.batch_size) picks.clear();
  return picks;
}

std::shared_ptr<Turn> Feed::draw_turn() {
  if (sampler_) {
    const std::optional<std::int64_t> number = draw_item(sampler_);
    return number ? turn_of(*number) : nullptr;
  }
  Turn turn{.source = turns_, .number = turns_};
  if (schedule_) {
    const std::int64_t slot = turns_ * settings_.views();
    if (slot + view_ >= schedule_->slots()) return nullptr;
    turn.source = schedule_->source(slot);
    turn.padding = schedule_->is_padding(slot);
  } else if (std::optional<Row> row = draw_item(stream_)) {
    turn.row = std::move(*row);
  } else {
    return nullptr;
  }
  ++turns_;
  return std::make_shared<Turn>(std::move(turn));
}

std::shared_ptr<Turn> Feed::turn_of(std::int64_t sampled) {
  if (sampled < 0 || sampled >= settings_.rows.count) {
    throw std::out_of_range(fmt::format("the sampler gave row {}, and there are {} rows", sampled,
                                        settings_.rows.count));
  }
  return std::make_shared<Turn>(Turn{.source = sampled, .number = turns_++});
}

}  // namespace surereel::detail::loader
