#include "surereel/clip_loader.h"

#include <fmt/core.h>

#include <mutex>
#include <stdexcept>
#include <utility>

#include "base/per_process.h"
#include "loader/consumer.h"

namespace surereel {

namespace loader = detail::loader;

struct ClipLoader::State {
  State(loader::Rows rows, const ClipOptions& clips, Options options)
      : settings(std::move(rows), clips, std::move(options)),
        place{.seed = clips.seed, .schedule = loader::describe_order(settings)} {}

  void record(std::uint64_t pass, const loader::PendingBatch& delivered) {
    const std::scoped_lock lock(mutex.get());
    latest_batch = delivered.reusable_memory();
    if (ticket != pass) return;
    ++place.step;
    for (std::int64_t entry = 0; entry < delivered.size; ++entry) {
      for (const auto& [name, part] : delivered.parts) {
        const loader::Slot& slot = part.slots[entry];
        if (slot.skipped && (skipped.empty() || skipped.back().source != slot.source)) {
          skipped.push_back(*slot.skipped);
        }
      }
    }
  }

  const loader::Settings settings;

  detail::PerProcess<std::mutex> mutex;
  LoaderState place;
  /// Whether the next pass goes on from `place` instead of starting its epoch.
  bool resumes = false;
  /// Changes whenever `place` is set, so that only the latest pass moves it.
  std::uint64_t ticket = 0;
  std::vector<SkippedSource> skipped;
  std::weak_ptr<void> latest_batch;
  std::shared_ptr<loader::PassCounters> counters = std::make_shared<loader::PassCounters>();
};

/// Each call shares the consumer, since one of its callbacks may destroy the pass.
class ClipLoader::Pass::Run {
 public:
  explicit Run(std::shared_ptr<loader::Consumer> consumer) : consumer_(std::move(consumer)) {}
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run() { consumer_->close(); }

  [[nodiscard]] std::shared_ptr<loader::Consumer> consumer() const { return consumer_; }

 private:
  std::shared_ptr<loader::Consumer> consumer_;
};

ClipLoader::Pass::Pass(std::unique_ptr<Run> run) : run_(std::move(run)) {}
ClipLoader::Pass::Pass(Pass&&) noexcept = default;
ClipLoader::Pass& ClipLoader::Pass::operator=(Pass&&) noexcept = default;
ClipLoader::Pass::~Pass() = default;

std::optional<Batch> ClipLoader::Pass::next(const Stop& stop) { return next_clips(stop); }

std::optional<ClipBatch> ClipLoader::Pass::next_clips(const Stop& stop) {
  std::optional<NamedBatch> named = run_->consumer()->next(stop, false);
  if (!named) return std::nullopt;
  return std::move(named->begin()->second);
}

std::optional<NamedBatch> ClipLoader::Pass::next_named(const Stop& stop) {
  return run_->consumer()->next(stop, true);
}

void ClipLoader::Pass::close() { run_->consumer()->close(); }

ClipLoader::ClipLoader(SourceList sources, const ClipOptions& clips, Options options) {
  const auto list = std::make_shared<const SourceList>(std::move(sources));
  const auto get = [list](std::int64_t number) { return Row{{"", Clip{(*list)[number]}}}; };
  state_ =
      std::make_shared<State>(loader::Rows{.count = list->size(), .get = get, .whole_files = true},
                              clips, std::move(options));
}

ClipLoader ClipLoader::from_dataset(std::int64_t count, std::function<Row(std::int64_t)> get,
                                    const ClipOptions& clips, Options options) {
  ClipLoader made;
  made.state_ = std::make_shared<State>(loader::Rows{.count = count, .get = std::move(get)}, clips,
                                        std::move(options));
  return made;
}

ClipLoader ClipLoader::from_stream(Sequence<Row> rows, const ClipOptions& clips, Options options) {
  ClipLoader made;
  made.state_ =
      std::make_shared<State>(loader::Rows{.stream = std::move(rows)}, clips, std::move(options));
  return made;
}

std::int64_t ClipLoader::size() const { return loader::steps_in_pass(state_->settings); }

void ClipLoader::set_epoch(std::int64_t epoch) {
  if (epoch < 0) throw std::invalid_argument("epoch must not be negative");
  const std::scoped_lock lock(state_->mutex.get());
  if (state_->resumes && epoch == state_->place.epoch) return;
  state_->place.epoch = epoch;
  state_->place.step = 0;
  ++state_->ticket;
}

LoaderState ClipLoader::state() const {
  const std::scoped_lock lock(state_->mutex.get());
  return state_->place;
}

void ClipLoader::restore(const LoaderState& state) {
  const std::scoped_lock lock(state_->mutex.get());
  if (state.version != LoaderState::kVersion) {
    throw std::invalid_argument(fmt::format("the state has version {}, and this surereel reads {}",
                                            state.version, LoaderState::kVersion));
  }
  if (state.schedule != state_->place.schedule) {
    throw std::invalid_argument(
        fmt::format("the state is of a loader with {}, and this one has {}; make them the same, or "
                    "start an epoch with set_epoch",
                    state.schedule, state_->place.schedule));
  }
  // Where the order is the caller's, it takes a pass to find its end.
  const bool counted = state_->settings.has_own_order();
  if (state.epoch < 0 || state.step < 0 || (counted && state.step > size())) {
    throw std::invalid_argument(
        fmt::format("there is no step {} of epoch {}{}", state.step, state.epoch,
                    counted ? fmt::format("; an epoch has {}", size()) : ""));
  }
  state_->place = state;
  state_->resumes = true;
  ++state_->ticket;
}

std::vector<SkippedSource> ClipLoader::skipped() const {
  const std::scoped_lock lock(state_->mutex.get());
  return state_->skipped;
}

LoaderStats ClipLoader::stats() const {
  const std::scoped_lock lock(state_->mutex.get());
  const loader::PassCounters& counters = *state_->counters;
  return {counters.files.snapshot(), counters.files_opened,
          static_cast<double>(counters.wait_nanoseconds) * 1e-9};
}

ClipLoader::Pass ClipLoader::start() {
  std::unique_lock lock(state_->mutex.get());
  if (!state_->resumes) state_->place.step = 0;
  state_->skipped.clear();
  const auto counters = state_->counters = std::make_shared<loader::PassCounters>();
  const LoaderState place = state_->place;
  const std::uint64_t ticket = ++state_->ticket;
  const std::weak_ptr<void> latest_batch = state_->latest_batch;
  lock.unlock();

  const auto consumer = std::make_shared<loader::Consumer>(
      std::shared_ptr<const loader::Settings>(state_, &state_->settings), place, latest_batch,
      counters,
      [state = state_, ticket](const auto& delivered) { state->record(ticket, delivered); });
  Pass pass(std::make_unique<Pass::Run>(consumer));
  consumer->refill();
  // Only now, so that a start that fails does not lose the place.
  const std::scoped_lock again(state_->mutex.get());
  if (state_->ticket == ticket) state_->resumes = false;
  return pass;
}

}  // namespace surereel
