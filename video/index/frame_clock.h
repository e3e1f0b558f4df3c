#pragma once

#include <cstdint>
#include <optional>

#include "index/frame_table.h"
#include "surereel/info.h"

namespace surereel::detail {

/// FFmpeg's own guess, 25 frames a second, for a stream that gives no hint.
inline constexpr double kFallbackFrameDuration = 0.04;

[[nodiscard]] inline double to_seconds(std::int64_t ticks, Rational time_base) {
  return static_cast<double>(ticks) * time_base.numerator / time_base.denominator;
}

/// Gives each frame of a start-to-end decode a time that never falls: the file's own wherever that
/// is usable.
class FrameClock {
 public:
  struct Reading {
    double time;
    double duration;
  };

  FrameClock(Rational time_base, std::optional<double> fps);

  /// `pts` and `duration` are those of the frame's own packet, and `dts` that of the packet which
  /// brought it out of the decoder. Times may be `kNoTime`, and the duration 0.
  Reading next(std::int64_t pts, std::int64_t dts, std::int64_t duration);
  /// For a picture that is lost. Its place is only a guess, so a pts of its own has no say in the
  /// times of others, and the next reading may be earlier.
  Reading next_lost(std::int64_t pts, std::int64_t dts, std::int64_t duration);
  [[nodiscard]] bool repaired() const noexcept { return repaired_; }

 private:
  Rational time_base_;
  double usual_duration_;
  std::optional<Reading> last_;
  std::int64_t last_pts_ = kNoTime;
  std::int64_t last_dts_ = kNoTime;
  /// How many more times the pts fell than the dts did.
  std::int64_t pts_faults_ = 0;
  /// The file's time for the last frame, if that was too early to use.
  std::optional<double> last_rejected_;
  bool repaired_ = false;
};

}  // namespace surereel::detail
