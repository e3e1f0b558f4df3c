#include "surereel/clip_loader.h"

#include <utility>

#include "loader/consumer.h"

namespace surereel {

namespace loader = detail::loader;

struct ClipLoader::State {
  State(loader::Rows rows, const ClipOptions& clips, Options options)
      : settings(std::make_shared<loader::Settings>(std::move(rows), clips, std::move(options))),
        progress(std::make_shared<loader::Progress>(loader::Place(clips.seed))) {}

  const std::shared_ptr<const loader::Settings> settings;
  const std::shared_ptr<loader::Progress> progress;
};

ClipLoader::ClipLoader(SourceList sources, const ClipOptions& clips, Options options)
    : state_(std::make_shared<State>(loader::rows_of(std::move(sources)), clips,
                                     std::move(options))) {}

ClipLoader ClipLoader::from_table(std::vector<Clip> rows, const ClipOptions& clips,
                                  Options options) {
  std::vector<Row> named(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row)
    named[row].emplace_back("", std::move(rows[row]));
  return from_table(std::move(named), clips, std::move(options));
}

ClipLoader ClipLoader::from_table(std::vector<Row> rows, const ClipOptions& clips,
                                  Options options) {
  const auto table = std::make_shared<const std::vector<Row>>(std::move(rows));
  const auto get = [table](std::int64_t number) { return (*table)[number]; };
  return ClipLoader(
      std::make_shared<State>(loader::Rows{.count = std::ssize(*table), .get = get, .listed = true},
                              clips, std::move(options)));
}

ClipLoader ClipLoader::from_dataset(std::int64_t count, std::function<Row(std::int64_t)> get,
                                    const ClipOptions& clips, Options options) {
  return ClipLoader(std::make_shared<State>(loader::Rows{.count = count, .get = std::move(get)},
                                            clips, std::move(options)));
}

ClipLoader ClipLoader::from_stream(Sequence<Row> rows, const ClipOptions& clips, Options options) {
  return ClipLoader(
      std::make_shared<State>(loader::Rows{.stream = std::move(rows)}, clips, std::move(options)));
}

std::int64_t ClipLoader::size() const { return loader::steps_in_pass(*state_->settings); }

std::int64_t ClipLoader::epoch() const { return state_->progress->lock()->place.epoch(); }

void ClipLoader::set_epoch(std::int64_t epoch) { state_->progress->lock()->place.set_epoch(epoch); }

LoaderState ClipLoader::state() const {
  return state_->progress->lock()->place.state(*state_->settings);
}

void ClipLoader::restore(const LoaderState& state) {
  state_->progress->lock()->place.restore(state, *state_->settings);
}

std::vector<SkippedSource> ClipLoader::skipped() const { return state_->progress->lock()->skipped; }

LoaderStats ClipLoader::stats() const { return state_->progress->lock()->counters->snapshot(); }

ClipLoader::Pass ClipLoader::start() {
  return Pass(loader::Consumer::make(state_->settings, state_->progress));
}

std::optional<Batch> ClipLoader::Pass::next(const Stop& stop) {
  std::optional<NamedBatch> named = consumer_->next(stop, false);
  if (!named) return std::nullopt;
  return std::move(named->begin()->second);
}

std::optional<NamedBatch> ClipLoader::Pass::next_named(const Stop& stop) {
  return consumer_->next(stop, true);
}

void ClipLoader::Pass::close() { consumer_->close(); }

}  // namespace surereel
