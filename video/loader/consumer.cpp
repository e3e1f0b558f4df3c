#include "loader/consumer.h"

#include <chrono>
#include <iterator>
#include <tuple>
#include <utility>

#include "base/finally.h"
#include "loader/blank_specs.h"
#include "loader/insist.h"

namespace surereel::detail::loader {

Consumer::Consumer(std::shared_ptr<const Settings> settings, const LoaderState& from,
                   std::weak_ptr<void> delivered, std::shared_ptr<PassCounters> counters,
                   Record record)
    : settings_(std::move(settings)),
      counters_(std::move(counters)),
      record_(std::move(record)),
      delivered_(std::move(delivered)),
      feed_(*settings_, from),
      maker_(*settings_),
      prefetcher_(std::make_shared<Prefetcher>(settings_, counters_)) {}

Consumer::~Consumer() {
  // A child has none of the threads, so it must neither join nor detach them.
  if (generation_.inherited()) std::ignore = new (std::nothrow) std::shared_ptr(prefetcher_);
}

void Consumer::refill() {
  while (prefetcher_->has_room()) submit_next_step();
  ended_ = prefetcher_->is_spent();
  if (ended_) close();  // and with it the files, even if the caller keeps the pass
}

void Consumer::submit_next_step() {
  auto batch = std::make_shared<PendingBatch>();
  std::vector<Pick> picks;
  ClipJobs jobs;
  try {
    picks = feed_.next();
    if (!picks.empty()) jobs = maker_.lay_out(picks, feed_, *batch);
  } catch (const std::exception&) {
    // The batches before it are good, and are delivered first.
    batch->failure = std::current_exception();
  }
  batch->unfinished = std::ssize(jobs);
  jobs.splice(jobs.begin(), held_back_);
  const bool last = picks.empty() || batch->failure;
  if (!last && picks.back().turn->row) {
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
  const Finally count_wait([&, start = std::chrono::steady_clock::now()] {
    counters_->wait_nanoseconds +=
        std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
  });
  const Options untimed;
  Counters unused;
  Call call(name_, untimed, stop, unused, prefetcher_->closed());
  const auto only_consumer = consuming_.lock(call);
  if (ended_) return std::nullopt;
  const std::shared_ptr<PendingBatch> pending = prefetcher_->front(call);
  if (!pending) return std::nullopt;
  const auto closing_on_failure = [&](const auto& work) {
    try {
      work();
    } catch (...) {
      close();
      throw;
    }
  };
  closing_on_failure([&] { pending->check(); });
  insist(named || pending->parts.size() == 1, "rows of several clips need next_named");
  allocate_blanks(*pending, call);
  deliver_warnings(*pending);
  NamedBatch batch = pending->assemble();
  prefetcher_->pop(std::exchange(delivered_, pending->reusable_memory()));
  closing_on_failure([&] { refill(); });
  record_(*pending);
  return batch;
}

void Consumer::allocate_blanks(PendingBatch& batch, Call& call) {
  for (auto& [name, part] : batch.parts) {
    auto& [framing, specs] = blanks_[name];
    const bool known = framing == part.framing();
    if (!part.specs().empty()) {
      // A stream has no first row to look at, so it goes by its latest.
      if (settings_->rows.stream) blanks_[name] = {part.framing(), part.specs()};
      continue;
    }
    if (!known) {
      specs = part.framing()->fixed_specs;
      framing.reset();
      if (specs.empty())
        specs = blank_specs(*settings_, name, part, {.poll = [&] { call.check(); }});
      framing = part.framing();
    }
    part.allocate(specs);
  }
}

void Consumer::deliver_warnings(const PendingBatch& batch) const {
  const WarningHandler& handler = settings_->reading.on_warning;
  for (const auto& [name, part] : batch.parts) {
    for (const Slot& slot : part.slots) {
      if (!slot.warnings || !handler) continue;
      for (const Warning& warning : slot.warnings->take()) handler(warning);
    }
  }
}

void Consumer::close() {
  if (!generation_.inherited()) prefetcher_->close();
}

}  // namespace surereel::detail::loader
