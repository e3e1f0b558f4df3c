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
/// As many as there are connections to a host.
constexpr int kMostOpeners = 16;
/// With remote files, so many clips are under way, so that a few round trips and a retry fit in
/// the time that those before take to decode.
constexpr int kRemoteClipsInFlight = 48;

}  // namespace

Prefetcher::Prefetcher(std::shared_ptr<const Settings> settings,
                       std::shared_ptr<PassCounters> counters, std::shared_ptr<KeptVideos> kept)
    : settings_(std::move(settings)),
      most_threads_(settings_->options.num_threads > 0
                        ? settings_->options.num_threads
                        : std::min(usable_cores(), kMostDefaultThreads)),
      resources_(std::make_shared<PassResources>(PassResources{
          std::move(counters), make_pool(most_threads_),
          std::make_shared<Shelf<Picture>>(settings_->options.cache_bytes), std::move(kept)})),
      queue_(std::make_unique<WorkQueue>(most_threads_)) {}

Prefetcher::~Prefetcher() {
  // Any that were not joined have let go of this and are ending. This thread may be one of them.
  for (std::thread& thread : threads_) thread.detach();
}

bool Prefetcher::has_room() {
  const std::scoped_lock lock(mutex_);
  if (has_had_last_ || closing_.stop_requested()) return false;
  return window_has_room() || (pool_of(Role::Opener).threads > 0 &&
                               clips_in_first(std::ssize(batches_)) < kRemoteClipsInFlight);
}

bool Prefetcher::begin_waiting() {
  const std::scoped_lock lock(mutex_);
  if (!queue_ || (!batches_.empty() && batches_[0]->unfinished == 0)) return false;
  consumer_waits_ = true;
  move_window();
  return true;
}

std::int64_t Prefetcher::window() const {
  // Enough for a clip on each thread, with all of its crops.
  const std::int64_t slots = std::int64_t{most_threads_} * settings_->clips.crops;
  const std::int64_t size = std::max<std::int64_t>(batches_[due_ - 1]->size, 1);
  return std::max<std::int64_t>(settings_->clips.prefetch, (slots + size - 1) / size);
}

bool Prefetcher::window_has_room() const {
  return due_ == 0 || due_ < window() + (consumer_waits_ ? 1 : 0);
}

void Prefetcher::move_window() {
  while (due_ < std::ssize(batches_) && window_has_room()) ++due_;
  queue_->make_due(due_ < std::ssize(batches_) ? batches_[due_ - 1]->jobs_so_far
                                               : pool_of(Role::Decoder).jobs_submitted);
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
  const std::int64_t jobs_so_far = pool_of(Role::Decoder).jobs_submitted += std::ssize(jobs);
  if (batch) batches_.emplace_back(std::move(batch))->jobs_so_far = jobs_so_far;
  for (ClipJob& job : jobs) {
    if (job.video->is_remote()) ++pool_of(Role::Opener).jobs_submitted;
    queue_->add(std::move(job));
  }
  move_window();
  add_workers(Role::Decoder, most_threads_);
  add_workers(Role::Opener, kMostOpeners);
}

void Prefetcher::add_workers(Role role, int most) {
  WorkerPool& pool = pool_of(role);
  for (; pool.threads < std::min<std::int64_t>(most, pool.jobs_submitted); ++pool.threads) {
    threads_.emplace_back([self = shared_from_this(), role] { self->work(role); });
  }
}

void Prefetcher::wake() {
  for (WorkerPool& pool : pools_) pool.work_changed.notify_one();
}

std::shared_ptr<PendingBatch> Prefetcher::front(Call& call) {
  // It is woken at once. The slices are for the call's deadline and for Ctrl-C.
  for (;;) {
    call.check();
    std::unique_lock lock(mutex_);
    const auto ready = [&] { return failure_ || batches_.empty() || batches_[0]->unfinished == 0; };
    if (!finished_.wait_for(lock, Call::kWaitSlice, ready) || closing_.stop_requested()) continue;
    if (failure_) std::rethrow_exception(failure_);
    return batches_.at(0);
  }
}

void Prefetcher::pop() {
  const std::scoped_lock lock(mutex_);
  if (batches_.empty()) return;
  consumer_waits_ = false;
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
  std::shared_ptr<const PassResources> unused;
  const std::scoped_lock lock(mutex_);
  unwanted.swap(batches_);
  undone.swap(queue_);
  unused.swap(resources_);
  due_ = 0;
}

void Prefetcher::work(Role role) try {
  pthread_setname_np(pthread_self(), role == Role::Opener ? "surereel-open" : "surereel-clips");
  const MayBlockLoaders in_callbacks;
  std::unique_lock lock(mutex_);
  while (!closing_.stop_requested() && !failure_ && !(has_had_last_ && queue_->is_drained())) {
    if (std::optional<WorkQueue::Task> task = queue_->take(role)) {
      wake();
      run(std::move(*task), lock);
    } else {
      pool_of(role).work_changed.wait(lock);
    }
  }
  wake();
} catch (const std::exception&) {
  const std::scoped_lock lock(mutex_);
  failure_ = std::current_exception();
  wake();
}

void Prefetcher::run(WorkQueue::Task task, std::unique_lock<std::mutex>& lock) {
  // Jobs that are read together have the threads that they would have had apart. Windows that slide
  // along a video are read one task after another, so the batch that is begun early takes none.
  const std::int64_t in_flight = clips_in_first(task.follows ? std::min(due_, window()) : due_);
  const std::int64_t jobs = std::ssize(task.jobs);
  const std::int64_t share = std::min(most_threads_ * jobs / std::max<std::int64_t>(in_flight, 1),
                                      jobs / settings_->clips.crops);
  const auto threads = static_cast<int>(std::clamp<std::int64_t>(share, 1, most_threads_));
  const Stop stop{.token = interrupting_.get_token()};
  lock.unlock();
  if (task.gops) {
    read_jobs(*settings_, task.jobs, threads, stop);
  } else {
    plan_jobs(*settings_, task.jobs, stop);
  }
  lock.lock();
  WorkQueue::Ended ended = queue_->finish(std::move(task));
  for (const ClipJob& job : ended.jobs) {
    if (--job.batch->unfinished == 0) finished_.notify_all();
  }
  wake();
  lock.unlock();
  ended = {};
  lock.lock();
}

}  // namespace surereel::detail::loader
