#pragma once

#include <cstdint>
#include <optional>

namespace surereel::detail {

/// Places each run of audio samples in time. Containers round their times, so runs follow on from
/// each other until the file's clock has clearly moved away.
class AudioClock {
 public:
  /// Seconds of disagreement that count as jitter.
  static constexpr double kJitter = 0.05;
  /// A longer step back is a clock that started again, and not an overlap.
  static constexpr double kLongestOverlap = 0.5;

  struct Reading {
    double time;
    /// Whether it starts just where the last run ended.
    bool follows_on;
  };

  /// `after_loss` says that samples are missing before this run, so even a short gap is real.
  Reading next(std::optional<double> stamp, int samples, int sample_rate, bool after_loss);
  /// Forgets where the last run ended, but not that the file's clock has started again.
  void lose_count() { anchor_.reset(); }

 private:
  std::optional<double> anchor_;
  /// Counted since the anchor, so that rounding errors do not add up.
  std::int64_t samples_ = 0;
  int sample_rate_ = 1;
  /// Added to the file's times since its clock started again.
  double shift_ = 0;
};

}  // namespace surereel::detail
