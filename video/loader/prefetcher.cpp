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

/// A loop lets go of one batch just after it gets the next. Waiting that long, so as to reuse its
/// memory, saves a whole batch; a small one is not worth the wait.
constexpr std::chrono::milliseconds kHandover{5};
constexpr std::size_t kWorthAHandover = std::size_t{8} << 20;

/// How many batches may be in the making or waiting.
std::int64_t window_for(const ClipOptions& clips, std::int64_t threads) {
  const std::int64_t in_hand = threads * clips.crops;
  if (clips.batch_size % clips.crops == 0 && clips.batch_size >= kClipsToKeepBusy * in_hand) {
    return clips.prefetch;
  }
  // One more batch than the threads' clips can fill, since a clip's crops may straddle two.
  return std::max<std::int64_t>(clips.prefetch,
                                (in_hand + clips.batch_size - 2) / clips.batch_size + 1);
}

}  // namespace

Prefetcher::Prefetcher(std::shared_ptr<const Settings> settings, Schedule schedule,
                       std::int64_t first_step)
    : settings_(std::move(settings)),
      schedule_(std::move(schedule)),
      first_step_(first_step),
      next_slot_(std::min(first_step * settings_->clips.batch_size, schedule_.slots())) {}

Prefetcher::~Prefetcher() {
  // Any that were not joined have let go of this and are ending. This thread may be one of them.
  for (std::thread& thread : threads_) thread.detach();
}

void Prefetcher::start() {
  const std::int64_t threads = std::min<std::int64_t>(
      schedule_.slots() - next_slot_, settings_->requested_threads > 0
                                          ? settings_->requested_threads
                                          : std::min(usable_cores(), kMostDefaultThreads));
  window_ = window_for(settings_->clips, threads);
  decoders_ = make_pool(static_cast<int>(threads));
  try {
    while (std::ssize(threads_) < threads) {
      threads_.emplace_back([self = shared_from_this()] { self->work(); });
    }
  } catch (...) {
    close();
    throw;
  }
}

std::shared_ptr<PendingBatch> Prefetcher::front(Call& call) {
  for (;;) {
    call.check();
    std::unique_lock lock(mutex_);
    const auto ready = [&] { return failure_ || (!queue_.empty() && queue_[0].unfinished == 0); };
    if (!finished_.wait_for(lock, Call::kWaitSlice, ready) || closing_.stop_requested()) continue;
    if (failure_) std::rethrow_exception(failure_);
    return queue_[0].batch;
  }
}

void Prefetcher::pop(const Tensor& delivered) {
  const std::scoped_lock lock(mutex_);
  if (queue_.empty()) return;
  handover_ = {std::exchange(delivered_, {}), Clock::now() + kHandover};
  if (delivered.byte_count() >= kWorthAHandover) delivered_ = delivered.owner();
  queue_.pop_front();
  ++first_step_;
  room_.notify_all();
}

void Prefetcher::close() {
  {
    const std::scoped_lock lock(mutex_);
    closing_.request_stop();
    room_.notify_all();
  }
  if (MayBlockLoaders::active()) return;
  const MayBlockLoaders in_deleters;
  interrupting_.request_stop();
  const std::scoped_lock only_closer(joining_);
  for (std::thread& thread : std::exchange(threads_, {})) thread.join();
  // Freed after the lock is let go, since an allocator's deleter may wait.
  std::deque<Entry> unwanted;
  const std::scoped_lock lock(mutex_);
  unwanted.swap(queue_);
  decoders_.reset();
  current_.reset();
}

std::int64_t Prefetcher::job_end() const {
  const int crops = settings_->clips.crops;
  return std::min(schedule_.slots(), (next_slot_ / crops + 1) * crops);
}

ClipJob Prefetcher::take_job() {
  const ClipOptions& clips = settings_->clips;
  const std::int64_t source = schedule_.source(next_slot_);
  if (!current_ && source != kPadding)
    current_ = std::make_shared<SharedVideo>(*settings_, source, decoders_);
  const auto clip = static_cast<int>(schedule_.view(next_slot_) / clips.crops);
  ClipJob job{current_, schedule_.dice(source, clip), {}};
  for (const std::int64_t end = job_end(); next_slot_ < end; ++next_slot_) {
    const std::int64_t entry = next_slot_ % clips.batch_size;
    if (entry == 0) {
      const auto size = std::min<std::int64_t>(clips.batch_size, schedule_.slots() - next_slot_);
      queue_.push_back({std::make_shared<PendingBatch>(*settings_, size), size});
    }
    Slot& slot =
        job.destinations.emplace_back(Destination{queue_.back().batch.get(), entry}).slot();
    slot.source = source;
    slot.view = schedule_.view(next_slot_);
  }
  if (schedule_.view(next_slot_) == 0) current_.reset();
  return job;
}

void Prefetcher::work() try {
  pthread_setname_np(pthread_self(), "surereel-clips");
  const MayBlockLoaders in_callbacks;
  const std::int64_t batch_size = settings_->clips.batch_size;
  const Stop stop{.token = interrupting_.get_token()};
  const auto over = [&] {
    return closing_.stop_requested() || failure_ || next_slot_ == schedule_.slots();
  };
  std::unique_lock lock(mutex_);
  for (;;) {
    room_.wait(lock, [&] { return over() || job_end() <= (first_step_ + window_) * batch_size; });
    if (over()) return;
    const std::int64_t first = next_slot_;
    const std::int64_t end = job_end();
    {
      ClipJob job = take_job();
      const Handover handover = handover_;
      lock.unlock();
      while (!handover.memory.expired() && Clock::now() < handover.deadline) {
        std::this_thread::sleep_for(std::chrono::microseconds(100));
      }
      run_job(*settings_, job, stop);
    }
    lock.lock();
    for (std::int64_t slot = first; slot < end; ++slot) {
      if (--queue_[slot / batch_size - first_step_].unfinished == 0) finished_.notify_all();
    }
  }
} catch (const std::exception&) {
  const std::scoped_lock lock(mutex_);
  failure_ = std::current_exception();
}

}  // namespace surereel::detail::loader
