#include "loader/prefetcher.h"

#include <pthread.h>

#include <algorithm>
#include <utility>

#include "api/setup.h"
#include "loader/may_block_loaders.h"
#include "os/threads.h"

namespace surereel::detail::loader {
namespace {

/// Each thread needs a slot to write in, so more than this are not started unasked.
constexpr int kMostDefaultThreads = 16;
/// With this many clips each, threads spend little of a batch waiting for its last clip.
constexpr int kClipsToKeepBusy = 4;
/// As many as there are connections to a host.
constexpr int kMostOpeners = 16;
/// With remote files, so many clips are under way, so that a few round trips and a retry fit in
/// the time that those before take to decode.
constexpr int kRemoteClipsInFlight = 48;

/// A loop lets go of one batch just after it gets the next. Waiting that long, so as to reuse its
/// memory, saves a whole batch.
constexpr std::chrono::milliseconds kHandover{5};

/// How many batches of this size may be in the making or waiting.
std::int64_t window_for(const ClipOptions& clips, std::int64_t size, std::int64_t threads) {
  const std::int64_t in_hand = threads * clips.crops;
  if (size % clips.crops == 0 && size >= kClipsToKeepBusy * in_hand) return clips.prefetch;
  // One more batch than the threads' clips can fill, since a clip's crops may straddle two.
  return std::max<std::int64_t>(clips.prefetch, (in_hand + size - 2) / size + 1);
}

}  // namespace

Prefetcher::Prefetcher(std::shared_ptr<const Settings> settings,
                       std::shared_ptr<PassCounters> counters)
    : settings_(std::move(settings)),
      most_threads_(settings_->requested_threads > 0
                        ? settings_->requested_threads
                        : std::min(usable_cores(), kMostDefaultThreads)) {
  Commons commons{std::move(counters), make_pool(most_threads_),
                  std::make_shared<Shelf<Picture>>(settings_->reading.cache_bytes)};
  queue_ = std::make_unique<WorkQueue>(*settings_, std::move(commons), most_threads_);
}

Prefetcher::~Prefetcher() {
  // Any that were not joined have let go of this and are ending. This thread may be one of them.
  for (std::thread& thread : threads_) thread.detach();
}

bool Prefetcher::has_room() {
  const std::scoped_lock lock(mutex_);
  if (has_had_last_ || closing_.stop_requested()) return false;
  return window_has_room() || (hands_of(Crew::Openers).threads > 0 &&
                               clips_in_first(std::ssize(batches_)) < kRemoteClipsInFlight);
}

bool Prefetcher::window_has_room() const {
  return due_ == 0 || due_ < window_for(settings_->clips, batches_[due_ - 1]->size, most_threads_);
}

void Prefetcher::move_window() {
  while (due_ < std::ssize(batches_) && window_has_room()) ++due_;
  queue_->make_due(due_ < std::ssize(batches_) ? batches_[due_ - 1]->jobs_so_far
                                               : hands_of(Crew::Decoders).jobs_submitted);
  wake();
}

std::int64_t Prefetcher::clips_in_first(std::int64_t batches) const {
  std::int64_t clips = 0;
  for (std::int64_t place = 0; place < batches; ++place) {
    clips += batches_[place]->size * std::ssize(batches_[place]->parts);
  }
  return clips;
}

bool Prefetcher::is_spent() {
  const std::scoped_lock lock(mutex_);
  return has_had_last_ && batches_.empty() && !closing_.stop_requested();
}

void Prefetcher::submit(std::shared_ptr<PendingBatch> batch, ClipJobs jobs, bool last) {
  const std::scoped_lock lock(mutex_);
  if (closing_.stop_requested()) return;
  has_had_last_ = last;
  const std::int64_t jobs_so_far = hands_of(Crew::Decoders).jobs_submitted += std::ssize(jobs);
  if (batch) batches_.emplace_back(std::move(batch))->jobs_so_far = jobs_so_far;
  for (ClipJob& job : jobs) {
    if (is_remote(job.clip.source)) ++hands_of(Crew::Openers).jobs_submitted;
    queue_->add(std::move(job));
  }
  move_window();
  hire(Crew::Decoders, most_threads_);
  hire(Crew::Openers, kMostOpeners);
}

void Prefetcher::hire(Crew crew, int most) {
  Hands& hands = hands_of(crew);
  for (; hands.threads < std::min<std::int64_t>(most, hands.jobs_submitted); ++hands.threads) {
    threads_.emplace_back([self = shared_from_this(), crew] { self->work(crew); });
  }
}

void Prefetcher::wake() {
  for (Hands& hands : crews_) hands.work_changed.notify_one();
}

std::shared_ptr<PendingBatch> Prefetcher::front(Call& call) {
  for (;;) {
    call.check();
    std::unique_lock lock(mutex_);
    const auto ready = [&] { return failure_ || batches_.empty() || batches_[0]->unfinished == 0; };
    if (!finished_.wait_for(lock, Call::kWaitSlice, ready) || closing_.stop_requested()) continue;
    if (failure_) std::rethrow_exception(failure_);
    return batches_.empty() ? nullptr : batches_[0];
  }
}

void Prefetcher::pop(std::weak_ptr<void> outgoing) {
  const std::scoped_lock lock(mutex_);
  if (batches_.empty()) return;
  handover_ = {std::move(outgoing), Clock::now() + kHandover};
  batches_.pop_front();
  --due_;
  move_window();
}

void Prefetcher::close() {
  {
    const std::scoped_lock lock(mutex_);
    closing_.request_stop();
    wake();
  }
  if (MayBlockLoaders::active()) return;
  const MayBlockLoaders in_deleters;
  interrupting_.request_stop();
  const std::scoped_lock only_closer(joining_);
  for (std::thread& thread : std::exchange(threads_, {})) thread.join();
  // Freed after the lock is let go, since an allocator's deleter may wait.
  std::deque<std::shared_ptr<PendingBatch>> unwanted;
  std::unique_ptr<WorkQueue> undone;
  const std::scoped_lock lock(mutex_);
  unwanted.swap(batches_);
  undone.swap(queue_);
  due_ = 0;
}

void Prefetcher::work(Crew crew) try {
  pthread_setname_np(pthread_self(), crew == Crew::Openers ? "surereel-open" : "surereel-clips");
  const MayBlockLoaders in_callbacks;
  std::unique_lock lock(mutex_);
  while (!closing_.stop_requested() && !failure_ && !(has_had_last_ && queue_->is_drained())) {
    if (std::optional<WorkQueue::Errand> errand = queue_->take(crew)) {
      wake();
      run(std::move(*errand), lock);
    } else {
      hands_of(crew).work_changed.wait(lock);
    }
  }
  wake();
} catch (const std::exception&) {
  const std::scoped_lock lock(mutex_);
  failure_ = std::current_exception();
  wake();
}

void Prefetcher::run(WorkQueue::Errand errand, std::unique_lock<std::mutex>& lock) {
  // Jobs that are read together have the threads that they would have had apart.
  const std::int64_t in_flight = clips_in_first(due_);
  const std::int64_t jobs = std::ssize(errand.jobs);
  const std::int64_t share =
      std::min(most_threads_ * jobs / in_flight, jobs / settings_->clips.crops);
  const auto threads = static_cast<int>(std::max<std::int64_t>(share, 1));
  const Handover handover = handover_;
  const Stop stop{.token = interrupting_.get_token()};
  lock.unlock();
  if (errand.gops) {
    while (!handover.memory.expired() && Clock::now() < handover.deadline) {
      std::this_thread::sleep_for(std::chrono::microseconds(100));
    }
    read_jobs(*settings_, *errand.video, errand.jobs, threads, stop);
  } else {
    plan_jobs(*settings_, *errand.video, errand.jobs, stop);
  }
  lock.lock();
  WorkQueue::Ended ended = queue_->finish(std::move(errand));
  for (const ClipJob& job : ended.jobs) {
    if (--job.batch->unfinished == 0) finished_.notify_all();
  }
  wake();
  lock.unlock();
  ended = {};
  lock.lock();
}

}  // namespace surereel::detail::loader
