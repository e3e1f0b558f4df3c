#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "plan/selection.h"
#include "surereel/prepare.h"

namespace surereel::detail {

/// Which frames a copy has, and when.
struct Timeline {
  /// The source's numbers. They never fall, and repeat only at a constant rate.
  std::vector<FrameNumber> frames;
  /// The copy's times, strictly rising, with one more for the end of the last frame.
  std::vector<std::int64_t> ticks;
  int ticks_per_second = 0;

  [[nodiscard]] double seconds_at(std::size_t place) const {
    return static_cast<double>(ticks[place]) / ticks_per_second;
  }
  [[nodiscard]] double end_time() const { return seconds_at(frames.size()); }
};

/// A part of a source, in its times.
struct Excerpt {
  /// It has at least one frame.
  Segment frames;
  /// At a constant rate, these may lie between frames.
  double start = 0;
  double end = 0;
  /// The time that becomes 0.
  double origin = 0;
};

/// `copy.fps` keeps only the frames that are on screen so often. The clock has at most `finest`
/// ticks a second.
[[nodiscard]] Timeline plan_timeline(const FrameTable& table, Rational time_base,
                                     const Excerpt& excerpt, const CopyOptions& copy, int finest,
                                     const std::string& source);

}  // namespace surereel::detail
