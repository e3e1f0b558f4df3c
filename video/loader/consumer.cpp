#include "loader/consumer.h"

#include <chrono>
#include <iterator>
#include <tuple>
#include <utility>

#include "base/finally.h"
#include "loader/blank_specs.h"
#include "loader/insist.h"

namespace surereel::detail::loader {

std::shared_ptr<Consumer> Consumer::make(std::shared_ptr<const Settings> settings,
                                         std::shared_ptr<Progress> progress) {
  const std::shared_ptr<Consumer> owner(new Consumer(std::move(settings), std::move(progress)));
  return {owner.get(), [owner](Consumer* consumer) { consumer->close(); }};
}

Consumer::Consumer(std::shared_ptr<const Settings> settings, std::shared_ptr<Progress> progress)
    : settings_(std::move(settings)),
      progress_(std::move(progress)),
      prefetcher_(std::make_shared<Prefetcher>(
          settings_, counters_, progress_->kept_videos(settings_->clips.keep_bytes))),
      files_(*settings_, prefetcher_->resources()),
      maker_(*settings_) {}

Consumer::~Consumer() {
  // A child has none of the threads, so it must neither join nor detach them.
  if (generation_.inherited()) std::ignore = new (std::nothrow) std::shared_ptr(prefetcher_);
}

template <class Work>
void Consumer::close_if_it_throws(const Work& work) {
  try {
    work();
  } catch (...) {
    close();
    throw;
  }
}

void Consumer::begin() {
  std::int64_t items_dropped = 0;
  {
    const Progress::Locked progress = progress_->lock();
    skips_finished_epoch_ = progress->place.skips_finished_epoch();
    state_ = progress->place.begin_pass(*settings_);
    pass_ = progress->place.latest_pass();
    items_dropped = progress->place.items_dropped();
    progress->skipped.clear();
    progress->counters = counters_;
  }
  counts_ = false;
  feed_.emplace(*settings_, state_, items_dropped, files_);
  feed_->skip_to(state_, [&] { use_up_to(feed_->position()); });
}

void Consumer::refill() {
  if (!feed_) begin();
  while (prefetcher_->has_room()) submit_next_step();
  ended_ = prefetcher_->is_spent();
  if (ended_) close();  // and with it the files, even if the caller keeps the pass
}

void Consumer::submit_next_step() {
  auto batch = std::make_shared<PendingBatch>();
  std::vector<Pick> picks;
  ClipJobs jobs;
  try {
    picks = feed_->next();
    if (std::exchange(skips_finished_epoch_, false) && picks.empty()) {
      record_end();
      begin();
      picks = feed_->next();
    }
    if (!picks.empty()) jobs = maker_.lay_out(picks, *feed_, *batch);
  } catch (const std::exception&) {
    // The batches before it are good, and are delivered first.
    batch->failure = std::current_exception();
  }
  batch->position = feed_ ? feed_->position() : 0;
  batch->unfinished = std::ssize(jobs);
  jobs.splice(jobs.begin(), held_back_);
  const bool last = picks.empty() || batch->failure;
  if (!last) {
    const std::int64_t crops = (picks.back().view + 1) % settings_->clips.crops;
    // After a resume, the first of them may have been delivered already.
    const std::int64_t count = std::min(crops * std::ssize(batch->parts), std::ssize(jobs));
    held_back_.splice(held_back_.end(), jobs, std::prev(jobs.end(), count), jobs.end());
  }
  if (picks.empty() && !batch->failure) batch.reset();
  prefetcher_->submit(std::move(batch), std::move(jobs), last);
}

std::optional<NamedBatch> Consumer::next(const Stop& stop, bool named) {
  if (generation_.inherited()) {
    throw UnsupportedError(name_, "a pass cannot go on after a fork; start one in the child");
  }
  const std::shared_ptr<Consumer> alive = shared_from_this();
  const Finally count_wait([&, start = std::chrono::steady_clock::now()] {
    counters_->wait_nanoseconds +=
        std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
  });
  const Options untimed;
  Counters unused;
  // The last batch closes the pass, which must not cancel a thread that is waiting for its turn.
  Call turn(name_, untimed, stop, unused);
  const auto only_consumer = consuming_.lock(turn);
  Call call(name_, untimed, stop, unused, prefetcher_->closed());
  if (!ended_) {
    call.check();
    if (feed_ && settings_->rows.drop_item && progress_->lock()->place.latest_pass() != pass_) {
      close();
      throw CancelledError(name_, "a later loop has taken over its iterator");
    }
    if (prefetcher_->begin_waiting()) close_if_it_throws([&] { refill(); });
  }
  if (ended_) {
    record_end();
    return std::nullopt;
  }
  const std::shared_ptr<PendingBatch> pending = prefetcher_->front(call);
  // An error takes its batch's place, so that another loop over an iterator goes on after it.
  const auto check = [&](const auto& work) {
    try {
      work();
    } catch (const std::exception&) {
      close();
      use_up_to(pending->position);
      throw;
    }
  };
  check([&] { pending->check(); });
  insist(named || pending->parts.size() == 1, "rows of several clips need next_named");
  allocate_blanks(*pending, call);
  deliver_warnings(*pending);
  NamedBatch batch = pending->assemble();
  prefetcher_->pop();
  close_if_it_throws([&] { refill(); });
  check([&] { skips_.count(*pending, settings_->views(), ended_ && delivered_ == state_.step); });
  record(*pending);
  return batch;
}

void Consumer::record(const PendingBatch& delivered) {
  use_up_to(ended_ ? feed_->position() : delivered.position, ended_);
  ++state_.step;
  state_.finished = ended_;
  counts_ = ++delivered_ > 1 || settings_->clips.world_size == 1;
  const Progress::Locked progress = progress_->lock();
  if (progress->place.latest_pass() != pass_) return;
  progress->place.advance(state_, counts_);
  std::vector<SkippedSource>& skipped = progress->skipped;
  for (std::int64_t entry = 0; entry < delivered.size; ++entry) {
    const SkippedSource* skip = delivered.skip_of(entry);
    if (skip == nullptr || delivered.row_of(entry).padding) continue;
    if (skipped.empty() || skipped.back().source != skip->source) skipped.push_back(*skip);
  }
}

void Consumer::record_end() {
  if (std::exchange(counts_, true)) return;
  if (!state_.finished) use_up_to(feed_->position(), true);
  state_.finished = true;
  const Progress::Locked progress = progress_->lock();
  if (progress->place.latest_pass() == pass_ && state_.step > 0)
    progress->place.advance(state_, true);
}

void Consumer::use_up_to(std::int64_t position, bool last) {
  if (!settings_->rows.drop_item) return;
  std::int64_t items = 0;
  if (const Progress::Locked progress = progress_->lock(); progress->place.latest_pass() == pass_) {
    items = progress->place.use_up_to(position, last, *settings_);
  }
  for (; items > 0; --items) settings_->rows.drop_item();
}

void Consumer::allocate_blanks(PendingBatch& batch, Call& call) {
  for (auto& [name, part] : batch.parts) {
    auto& [geometry, specs] = blanks_[name];
    const bool known = geometry == part.geometry();
    if (!part.specs().empty()) {
      // A stream has no first row to look at, so it goes by its latest.
      if (settings_->rows.stream) blanks_[name] = {part.geometry(), part.specs()};
      continue;
    }
    if (!known) {
      specs = part.geometry()->fixed_specs;
      geometry.reset();
      if (specs.empty())
        specs = blank_specs(*settings_, name, part, {.poll = [&] { call.check(); }});
      geometry = part.geometry();
    }
    part.allocate(specs);
  }
}

void Consumer::deliver_warnings(const PendingBatch& batch) {
  const WarningHandler& handler = settings_->options.on_warning;
  for (const auto& [name, part] : batch.parts) {
    for (const SlotRecord& slot : part.slots) {
      if (!slot.warnings || !handler) continue;
      for (const Warning& warning : slot.warnings->take()) handler(warning);
    }
  }
  skips_.warn(batch, handler);
}

void Consumer::close() {
  // A batch's deleter, which closing runs, may destroy the pass.
  if (!generation_.inherited()) std::shared_ptr(prefetcher_)->close();
}

}  // namespace surereel::detail::loader
