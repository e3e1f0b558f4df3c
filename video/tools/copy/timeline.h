#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "plan/selection.h"

namespace surereel::detail {

/// Which frames a copy has, and when.
struct Timeline {
  /// The source's numbers, rising.
  std::vector<FrameNumber> frames;
  /// The copy's times, strictly rising, with one more for the end of the last frame.
  std::vector<std::int64_t> ticks;
  int ticks_per_second = 0;
  /// The source's time that becomes 0.
  double origin = 0;

  [[nodiscard]] double seconds_at(std::size_t place) const {
    return static_cast<double>(ticks[place]) / ticks_per_second;
  }
  [[nodiscard]] double end_time() const { return seconds_at(frames.size()); }
};

/// A clock that has every time of the source's, if one of at most `finest` ticks a second does and
/// can count its longest pause.
[[nodiscard]] int clock_for(const FrameTable& table, Rational time_base, int finest);

/// `fps` keeps only the frames that are on screen so often.
[[nodiscard]] Timeline plan_timeline(const FrameTable& table, Segment segment, double origin,
                                     std::optional<double> fps, int ticks_per_second);

}  // namespace surereel::detail
