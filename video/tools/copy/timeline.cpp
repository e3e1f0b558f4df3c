#include "tools/copy/timeline.h"

#include <algorithm>
#include <cmath>

#include "base/limits.h"
#include "write/picture_encoder.h"

namespace surereel::detail {
namespace {

/// Times that were rebuilt, or that are the same as the last, lie between the source's ticks.
int refined_clock(int rate, int finest) {
  constexpr int kCoarsest = 10'000;
  return rate * std::clamp((kCoarsest + rate - 1) / rate, 1, std::max(finest / rate, 1));
}

/// A clock that has every time of the source's, if one of at most `finest` ticks a second does and
/// can count its longest pause.
int clock_for(const FrameTable& table, Segment segment, Rational time_base, int finest) {
  constexpr FrameNumber kMostReordered = 20;
  double longest_wait = 1;
  for (FrameNumber frame = segment.first; frame <= segment.last(); ++frame) {
    const double from = table.times[std::max(frame - kMostReordered, segment.first)];
    longest_wait = std::max(longest_wait, table.times[frame] + table.duration_of(frame) - from);
  }
  finest = std::clamp(static_cast<int>(kLongestMp4Wait / longest_wait), 1000, finest);
  const int rate = std::max(time_base.denominator, 1);
  return rate > finest ? finest : refined_clock(rate, finest);
}

Timeline constant_timeline(const FrameTable& table, const Excerpt& excerpt, double fps, int finest,
                           const std::string& source) {
  const AVRational rate = rate_as_fraction(fps);
  Timeline line{.ticks_per_second = refined_clock(rate.num, finest)};
  const std::int64_t step = std::int64_t{rate.den} * (line.ticks_per_second / rate.num);
  const double period = 1 / av_q2d(rate);
  const double looks = (excerpt.end - excerpt.start - slack_for_gap(period)) / period;
  const auto count =
      static_cast<std::int64_t>(std::clamp(std::ceil(looks - kTimeEpsilon), 1.0, 0x1p60));
  check_index_limit(source, count);
  const std::int64_t first = std::llround((excerpt.start - excerpt.origin) * line.ticks_per_second);
  for (std::int64_t look = 0; look < count; ++look) {
    const double time = excerpt.start + static_cast<double>(look) * period;
    line.frames.push_back(std::max(last_frame_until(table, time + slack_at(table, time)), 0));
    line.ticks.push_back(first + look * step);
  }
  line.ticks.push_back(first + count * step);
  return line;
}

}  // namespace

Timeline plan_timeline(const FrameTable& table, Rational time_base, const Excerpt& excerpt,
                       const CopyOptions& copy, int finest, const std::string& source) {
  const double fps = copy.fps.value_or(0);
  if (copy.constant_rate) return constant_timeline(table, excerpt, fps, finest, source);
  const Segment segment = excerpt.frames;
  Timeline line{.ticks_per_second = clock_for(table, segment, time_base, finest)};
  const auto add_time = [&](double seconds) {
    const std::int64_t tick =
        std::llround(std::min((seconds - excerpt.origin) * line.ticks_per_second, 0x1p61));
    // Encoders and MP4 cannot have two pictures at one time.
    line.ticks.push_back(line.ticks.empty() ? tick : std::max(tick, line.ticks.back() + 1));
  };
  const double first_look = excerpt.start + slack_at(table, excerpt.start);
  const auto is_seen = [&](FrameNumber frame) {
    const double from = table.times[frame] - first_look;
    return frame == segment.first ||
           std::max(std::ceil(from * fps), 1.0) / fps < from + table.duration_of(frame);
  };
  for (FrameNumber frame = segment.first; frame <= segment.last(); ++frame) {
    if (copy.fps && !is_seen(frame)) continue;
    line.frames.push_back(frame);
    add_time(table.times[frame]);
  }
  add_time(excerpt.end);
  return line;
}

}  // namespace surereel::detail
