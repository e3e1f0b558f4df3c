#include "tools/copy/timeline.h"

#include <algorithm>
#include <cmath>

namespace surereel::detail {

int clock_for(const FrameTable& table, Rational time_base, int finest) {
  // FFmpeg takes an MP4 for broken if a picture is shown 2^28 ticks after it is decoded.
  constexpr FrameNumber kMostReordered = 20;
  double longest_wait = 1;
  for (FrameNumber frame = 0; frame < table.frame_count(); ++frame) {
    const double from = table.times[std::max(frame - kMostReordered, 0)];
    longest_wait = std::max(longest_wait, table.times[frame] + table.duration_of(frame) - from);
  }
  finest = std::clamp(static_cast<int>(0x1p28 / longest_wait), 1000, finest);
  // Times that were rebuilt, or that are the same as the last, lie between the source's ticks.
  constexpr int kCoarsest = 10'000;
  const int rate = std::max(time_base.denominator, 1);
  if (rate > finest) return finest;
  return rate * std::min((kCoarsest + rate - 1) / rate, finest / rate);
}

Timeline plan_timeline(const FrameTable& table, Segment segment, double origin,
                       std::optional<double> fps, int ticks_per_second) {
  Timeline line{.ticks_per_second = ticks_per_second, .origin = origin};
  const auto add_time = [&](double seconds) {
    const std::int64_t tick = std::llround(std::min((seconds - origin) * ticks_per_second, 0x1p61));
    // Encoders and MP4 cannot have two pictures at one time.
    line.ticks.push_back(line.ticks.empty() ? tick : std::max(tick, line.ticks.back() + 1));
  };
  const auto is_seen = [&, start = table.times[segment.first]](FrameNumber frame) {
    const double first_look = start + slack_at(table, start);
    const double from = table.times[frame] - first_look;
    return frame == segment.first ||
           std::max(std::ceil(from * *fps), 1.0) / *fps < from + table.duration_of(frame);
  };
  const FrameNumber last = segment.first + segment.count - 1;
  for (FrameNumber frame = segment.first; frame <= last; ++frame) {
    if (fps && !is_seen(frame)) continue;
    line.frames.push_back(frame);
    add_time(table.times[frame]);
  }
  add_time(table.times[last] + table.duration_of(last));
  return line;
}

}  // namespace surereel::detail
