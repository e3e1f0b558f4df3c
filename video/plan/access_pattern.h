#pragma once

#include <algorithm>
#include <atomic>
#include <span>

#include "index/frame_table.h"

namespace surereel::detail {

/// What the last few requests suggest about the next. It only ever affects speed.
struct Forecast {
  /// The next is likely to come just after this one.
  bool continues = false;
  /// Several in a row have done so.
  bool streams = false;
  /// The next may come just before this one.
  bool goes_back = false;
  /// The next may want any of these frames again, from this one on.
  FrameNumber returns_to = INT32_MAX;
};

/// Threads that share one may blur each other's history, which does no harm.
class AccessPattern {
 public:
  /// `frames` are strictly rising.
  Forecast observe(std::span<const FrameNumber> frames, FrameNumber frame_count) {
    constexpr FrameNumber kNear = 32;
    constexpr int kBackwardMemory = 8;
    const FrameNumber last_first = first_.exchange(frames.front());
    const FrameNumber last_end = end_.exchange(frames.back() + 1);
    const bool fresh = last_first == kNoFrame;
    const bool forward = !fresh && frames.front() >= last_end && frames.front() - last_end < kNear;
    const bool dense = frames.back() - frames.front() < std::ssize(frames);
    // A spread of frames that overlaps the last one is no walk backwards.
    const bool steps_back = frames.front() < last_end && last_first - frames.back() <= kNear &&
                            (dense || frames.back() < last_first);
    // Whoever begins with the last frame can only go backwards.
    const bool backward = fresh ? frames.front() + 1 == frame_count : steps_back;
    forward_run_ = forward ? std::min(forward_run_ + 1, 2) : 0;
    jumps_ = fresh || forward || backward ? 0 : std::min(jumps_ + 1, 2);
    backward_ = backward ? kBackwardMemory : forward ? std::max(backward_ - 1, 0) : 0;
    return {.continues = forward || (dense && jumps_ < 2),
            .streams = forward_run_ == 2,
            .goes_back = backward_ > 0};
  }

 private:
  std::atomic<FrameNumber> first_ = kNoFrame;
  std::atomic<FrameNumber> end_ = 0;
  std::atomic<int> forward_run_ = 0;
  std::atomic<int> jumps_ = 0;
  std::atomic<int> backward_ = 0;
};

/// Notices rows that slide along a video, each starting in the one before or soon after it.
class SlidingPattern {
 public:
  /// Given the first and last frames of each row in turn.
  void observe(FrameNumber first, FrameNumber last) {
    constexpr FrameNumber kNear = 32;
    const bool follows = first_ != kNoFrame && first >= first_ && first - last_ < kNear;
    run_ = follows ? std::min(run_ + 1, 2) : 0;
    overlaps_ = first <= last_;
    first_ = first;
    last_ = last;
  }

  [[nodiscard]] Forecast forecast() const {
    if (run_ < 2) return {};
    return {.continues = true, .streams = true, .returns_to = overlaps_ ? first_ : INT32_MAX};
  }

 private:
  FrameNumber first_ = kNoFrame;
  FrameNumber last_ = kNoFrame;
  int run_ = 0;
  bool overlaps_ = false;
};

}  // namespace surereel::detail
