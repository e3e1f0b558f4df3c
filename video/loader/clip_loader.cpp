#include "surereel/clip_loader.h"

#include <fmt/core.h>

#include <mutex>
#include <stdexcept>
#include <tuple>
#include <utility>

#include "base/per_process.h"
#include "loader/blank_specs.h"
#include "loader/prefetcher.h"

namespace surereel {

namespace loader = detail::loader;

struct ClipLoader::State {
  State(SourceList sources, const ClipOptions& clips, Options options)
      : settings(std::move(sources), clips, std::move(options)),
        steps(loader::step_count(settings.sources.size(), clips)),
        place{.seed = clips.seed,
              .schedule = loader::describe_schedule(settings.sources.size(), clips)} {}

  const loader::Settings settings;
  const std::int64_t steps;

  detail::PerProcess<std::mutex> mutex;
  LoaderState place;
  /// Whether the next pass goes on from `place` instead of starting its epoch.
  bool resumes = false;
  /// Changes whenever `place` is set, so that only the latest pass moves it.
  std::uint64_t ticket = 0;
  std::vector<SkippedSource> skipped;
};

/// Each call shares the consumer, since one of its callbacks may destroy the pass.
class ClipLoader::Pass::Run {
 public:
  class Consumer;

  Run(std::shared_ptr<State> state, const LoaderState& place, std::uint64_t ticket);
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run();

  [[nodiscard]] std::shared_ptr<Consumer> consumer() const { return consumer_; }

 private:
  std::shared_ptr<Consumer> consumer_;
};

class ClipLoader::Pass::Run::Consumer {
 public:
  Consumer(std::shared_ptr<State> state, const LoaderState& place, std::uint64_t ticket)
      : state_(std::move(state)),
        settings_(state_->settings),
        ticket_(ticket),
        step_(place.step),
        prefetcher_(std::make_shared<loader::Prefetcher>(
            std::shared_ptr<const loader::Settings>(state_, &settings_),
            loader::Schedule(settings_.sources.size(), settings_.clips, place.seed, place.epoch),
            step_)) {
    prefetcher_->start();
  }
  Consumer(const Consumer&) = delete;
  Consumer& operator=(const Consumer&) = delete;
  ~Consumer() {
    // A child has none of the threads, so it must neither join nor detach them.
    if (generation_.inherited()) std::ignore = new std::shared_ptr(prefetcher_);
  }

  std::optional<Batch> next(const Stop& stop) {
    if (generation_.inherited()) {
      throw UnsupportedError(name_, "a pass cannot go on after a fork; start one in the child");
    }
    const Options untimed;
    detail::Counters unused;
    detail::Call call(name_, untimed, stop, unused, prefetcher_->closed());
    const auto only_consumer = consuming_.lock(call);
    if (step_ == state_->steps) return std::nullopt;

    const std::shared_ptr<loader::PendingBatch> pending = prefetcher_->front(call);
    try {
      pending->check();
    } catch (...) {
      close();
      throw;
    }
    if (!pending->has_memory()) {
      if (blank_.empty()) blank_ = loader::blank_specs(settings_, {.poll = [&] { call.check(); }});
      pending->allocate(blank_);
    }
    for (loader::Slot& slot : pending->slots) {
      for (const Warning& warning : std::exchange(slot.warnings, {})) {
        if (settings_.reading.on_warning) settings_.reading.on_warning(warning);
      }
    }
    Batch batch = pending->assemble();
    prefetcher_->pop(batch.planes.empty() ? batch.data : batch.planes.front());
    record(*pending);
    return batch;
  }

  void close() {
    if (!generation_.inherited()) prefetcher_->close();
  }

 private:
  void record(const loader::PendingBatch& delivered) {
    ++step_;
    const std::scoped_lock lock(state_->mutex.get());
    if (state_->ticket != ticket_) return;
    state_->place.step = step_;
    std::vector<SkippedSource>& skipped = state_->skipped;
    for (const loader::Slot& slot : delivered.slots) {
      if (slot.skipped && (skipped.empty() || skipped.back().source != slot.source)) {
        skipped.push_back(*slot.skipped);
      }
    }
  }

  const std::string name_ = "ClipLoader";
  detail::ForkGeneration generation_;
  std::shared_ptr<State> state_;
  const loader::Settings& settings_;
  std::uint64_t ticket_;
  detail::PatientMutex consuming_;
  std::int64_t step_;
  detail::FrameSpecs blank_;
  std::shared_ptr<loader::Prefetcher> prefetcher_;
};

ClipLoader::Pass::Run::Run(std::shared_ptr<State> state, const LoaderState& place,
                           std::uint64_t ticket)
    : consumer_(std::make_shared<Consumer>(std::move(state), place, ticket)) {}
ClipLoader::Pass::Run::~Run() { consumer_->close(); }

ClipLoader::Pass::Pass(std::unique_ptr<Run> run) : run_(std::move(run)) {}
ClipLoader::Pass::Pass(Pass&&) noexcept = default;
ClipLoader::Pass& ClipLoader::Pass::operator=(Pass&&) noexcept = default;
ClipLoader::Pass::~Pass() = default;
std::optional<Batch> ClipLoader::Pass::next(const Stop& stop) {
  return run_->consumer()->next(stop);
}
void ClipLoader::Pass::close() { run_->consumer()->close(); }

ClipLoader::ClipLoader(SourceList sources, const ClipOptions& clips, Options options)
    : state_(std::make_shared<State>(std::move(sources), clips, std::move(options))) {}

std::int64_t ClipLoader::size() const { return state_->steps; }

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
  if (state.epoch < 0 || state.step < 0 || state.step > state_->steps) {
    throw std::invalid_argument(fmt::format("there is no step {} of epoch {}; an epoch has {}",
                                            state.step, state.epoch, state_->steps));
  }
  state_->place = state;
  state_->resumes = true;
  ++state_->ticket;
}

std::vector<SkippedSource> ClipLoader::skipped() const {
  const std::scoped_lock lock(state_->mutex.get());
  return state_->skipped;
}

ClipLoader::Pass ClipLoader::start() {
  std::unique_lock lock(state_->mutex.get());
  if (!std::exchange(state_->resumes, false)) state_->place.step = 0;
  state_->skipped.clear();
  const LoaderState place = state_->place;
  const std::uint64_t ticket = ++state_->ticket;
  lock.unlock();
  return Pass(std::make_unique<Pass::Run>(state_, place, ticket));
}

}  // namespace surereel
