#include "fetch/fetcher.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <atomic>

#include "os/threads.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

/// How many keys each attempt steps back. The last decodes from the start.
constexpr std::array<int, 5> kLadder{0, 1, 2, 4, INT32_MAX};
/// Starting a decoder's threads costs more than they save on so few packets.
constexpr std::int64_t kTooShortForThreads = 4;

std::size_t bytes_held_by(const AVFrame& frame) {
  std::size_t bytes = sizeof frame;
  for (const AVBufferRef* buffer : frame.buf) bytes += buffer != nullptr ? buffer->size : 0;
  return bytes;
}

}  // namespace

/// One request.
class Fetcher::Job {
 public:
  Job(Fetcher& fetcher, std::span<const FrameNumber> frames, const Sink& sink, Call& call)
      : fetcher_(fetcher),
        index_(*fetcher.index_),
        frames_(frames),
        sink_(sink),
        call_(call),
        forecast_(fetcher.pattern_.observe(frames, index_.table().frame_count())),
        threads_(fetcher.settings_.threads),
        delivered_(frames.size()) {}

  void run() {
    for (const FrameNumber frame : frames_) {
      const auto cached = std::static_pointer_cast<Picture>(fetcher_.pictures_.find(frame));
      if (cached) deliver(frame, *cached);
      call_.check();
    }
    std::vector<FrameNumber> missing = undelivered();
    for (std::size_t rung = 0; !missing.empty();) {
      false_key_ = troubled_ = false;
      attempt(missing, kLadder.at(rung));
      missing = undelivered();
      if (false_key_) {
        index_.check_all_keys(call_);
        if (!std::exchange(keys_checked_, true)) continue;
      }
      // Errors explain the loss, once the GOP before has had its chance to stand in for a key.
      const bool explained = troubled_ && rung > 0 && index_.table().kind != TableKind::Decoded;
      if (!missing.empty() && (explained || ++rung == kLadder.size())) {
        throw DamageError(call_.source(),
                          fmt::format("frame {} is lost: its data gives no picture; "
                                      "the other frames keep their numbers",
                                      missing.front()));
      }
    }
  }

 private:
  [[nodiscard]] std::vector<FrameNumber> undelivered() const {
    std::vector<FrameNumber> missing;
    for (std::size_t i = 0; i < frames_.size(); ++i) {
      if (!delivered_[i]) missing.push_back(frames_[i]);
    }
    return missing;
  }

  void deliver(FrameNumber frame, const Picture& picture) {
    const auto place =
        static_cast<std::size_t>(std::ranges::lower_bound(frames_, frame) - frames_.begin());
    if (place < frames_.size() && frames_[place] == frame && !delivered_[place].exchange(true)) {
      sink_(place, picture);
    }
  }

  std::shared_ptr<Cursor> lease(FrameNumber frame) {
    auto cursor = std::static_pointer_cast<Cursor>(fetcher_.cursors_.take_nearest(frame));
    return cursor ? cursor : std::make_shared<Cursor>(fetcher_.index_, fetcher_.settings_);
  }

  void give_back(std::shared_ptr<Cursor> cursor) {
    const FrameNumber next = cursor->position().value_or(Position{}).next_frame;
    // Even a decoder too large for the shelf is kept, or going forward would start over each time.
    const std::size_t bytes = std::min(cursor->memory_bytes(), Shelf::kProcessCapacity / 4);
    fetcher_.cursors_.put(next, std::move(cursor), bytes);
  }

  void attempt(const std::vector<FrameNumber>& frames, int keys_back) {
    std::shared_ptr<Cursor> first = lease(frames.front());
    PlanOptions options{.position = keys_back == 0 ? first->position() : std::nullopt,
                        .trusts_key = [&](std::size_t key) { return index_.trusts_key(key); },
                        .keys_back = keys_back};
    std::vector<Step> steps = plan_steps(index_.table(), frames, options);
    const bool split = splits_well(steps, threads_.count());
    if (!split && threads_.count() > 1) {
      options.join_adjacent = true;
      steps = plan_steps(index_.table(), frames, options);
    }
    const int workers = split ? std::min<int>(threads_.count(), std::ssize(steps)) : 1;
    // The first step is the calling thread's, since it may go on from where that cursor is.
    std::atomic<std::size_t> next_step = workers;
    run_on_threads(workers, call_, [&](int worker) {
      std::shared_ptr<Cursor> cursor = worker == 0 ? std::move(first) : lease(0);
      for (auto step = static_cast<std::size_t>(worker); step < steps.size(); step = next_step++) {
        run_step(*cursor, steps[step], step + 1 == steps.size(), threads_.count() / workers);
      }
      give_back(std::move(cursor));
    });
  }

  void run_step(Cursor& cursor, const Step& step, bool last, int threads) {
    RunOptions options{.threads = threads, .keep_from = index_.table().frame_count()};
    if (last && forecast_.continues) {
      options.ending = forecast_.streams ? Ending::Stream : Ending::StayInGop;
      options.keep_from = step.frames.back();
    } else if (step.cost() <= kTooShortForThreads) {
      options.threads = 1;
    }
    if (forecast_.goes_back) options.keep_from = step.frames.back() - cache_frames();
    const auto sink = [&](FrameNumber frame, Picture& picture) {
      deliver(frame, picture);
      if (!forecast_.goes_back || fetcher_.pictures_.find(frame)) return;
      const std::size_t bytes = bytes_held_by(*picture.frame);
      fetcher_.pictures_.put(frame, std::make_shared<Picture>(std::move(picture)), bytes);
    };
    const RunResult result = cursor.run(step, options, sink, call_);
    if (result == RunResult::FalseKey) false_key_ = true;
    if (result == RunResult::Troubled) troubled_ = true;
  }

  /// At least as many as the cache holds; it drops the oldest if they turn out to be larger.
  [[nodiscard]] FrameNumber cache_frames() const {
    const Size size = index_.first_format().size;
    return static_cast<FrameNumber>(std::min<std::int64_t>(
        fetcher_.cache_bytes_ / (std::int64_t{3} * size.width * size.height / 2), INT32_MAX / 2));
  }

  Fetcher& fetcher_;
  const StreamIndex& index_;
  std::span<const FrameNumber> frames_;
  const Sink& sink_;
  Call& call_;
  Forecast forecast_;
  ThreadLease threads_;
  std::vector<std::atomic<bool>> delivered_;
  std::atomic<bool> false_key_ = false;
  std::atomic<bool> troubled_ = false;
  bool keys_checked_ = false;
};

Fetcher::Fetcher(std::shared_ptr<const StreamIndex> index, const DecoderSettings& settings,
                 std::int64_t cache_bytes)
    : index_(std::move(index)),
      settings_(settings),
      cache_bytes_(cache_bytes),
      pictures_(static_cast<std::size_t>(cache_bytes)) {}

void Fetcher::fetch(std::span<const FrameNumber> frames, const Sink& sink, Call& call) {
  if (frames.empty()) return;
  index_->input().bytes->check_unchanged(call);
  Job(*this, frames, sink, call).run();
  // Again, in case it was written to while it was being read.
  index_->input().bytes->check_unchanged(call);
}

}  // namespace surereel::detail
