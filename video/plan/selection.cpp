#include "plan/selection.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "base/limits.h"
#include "plan/cheapest.h"
#include "plan/refine.h"

namespace surereel::detail {
namespace {

struct Span {
  double start;
  double stop;
};

/// The frame on screen, or the next if that is the closer and comes within `slack`.
FrameNumber frame_near(const FrameTable& table, double seconds, double slack) {
  const FrameNumber shown = last_frame_until(table, seconds);
  if (shown + 1 == table.frame_count()) return shown;
  const double ahead = table.times[shown + 1] - seconds;
  const bool next =
      shown < 0 || (ahead <= slack + kTimeEpsilon && ahead < seconds - table.times[shown]);
  if (!next) return shown;
  // Of frames that share a time, the last is the one seen.
  const auto after = std::ranges::upper_bound(table.times, table.times[shown + 1]);
  return static_cast<FrameNumber>(after - table.times.begin()) - 1;
}

Span span_of(const FrameTable& table, const SampleOptions& options) {
  const double start = options.start.value_or(-HUGE_VAL);
  const double stop = options.stop.value_or(HUGE_VAL);
  if (!(start < stop)) throw std::invalid_argument("start must be a time before stop");
  const Span span{std::max(start, table.times.front()), std::min(stop, table.end_time)};
  if (span.start < span.stop) return span;
  throw std::out_of_range(
      fmt::format("[{:g}, {:g}) s is outside the stream, which spans [{:g}, {:g})", start, stop,
                  table.times.front(), table.end_time));
}

}  // namespace

double slack_at(const FrameTable& table, double seconds) {
  const double shown = table.times[std::max(last_frame_until(table, seconds), 0)];
  const auto next = std::ranges::upper_bound(table.times, shown);
  return slack_for_gap((next == table.times.end() ? table.end_time : *next) - shown);
}

FrameNumber frame_at_index(const FrameTable& table, std::int64_t index) {
  const std::int64_t count = table.frame_count();
  if (index < -count || index >= count) {
    throw std::out_of_range(fmt::format("index {} is out of range: there are {} frames, 0 to {}",
                                        index, count, count - 1));
  }
  return static_cast<FrameNumber>(index < 0 ? index + count : index);
}

FrameNumber frame_at_time(const FrameTable& table, double seconds, const TimeOptions& options) {
  if (std::isnan(seconds)) throw std::invalid_argument("a time must be a number");
  if (options.within && !(*options.within >= 0)) {
    throw std::invalid_argument("within must not be negative");
  }
  const double slack = slack_at(table, seconds);
  if (seconds < table.times.front() - slack - kTimeEpsilon || seconds >= table.end_time) {
    throw std::out_of_range(fmt::format("{:g} s is out of range: the stream spans [{:g}, {:g})",
                                        seconds, table.times.front(), table.end_time));
  }
  const FrameNumber frame =
      frame_near(table, seconds, options.match == Match::Nearest ? HUGE_VAL : slack);
  if (options.within && std::abs(table.times[frame] - seconds) > *options.within + kTimeEpsilon) {
    throw std::out_of_range(
        fmt::format("no frame is within {:g} s of {:g} s: frame {} is at {:g} s", *options.within,
                    seconds, frame, table.times[frame]));
  }
  return frame;
}

FrameNumber last_frame_until(const FrameTable& table, double seconds) {
  const auto after = std::ranges::upper_bound(table.times, seconds + kTimeEpsilon);
  return static_cast<FrameNumber>(after - table.times.begin()) - 1;
}

FrameNumber first_frame_from_time(const FrameTable& table, double seconds) {
  return static_cast<FrameNumber>(std::ranges::lower_bound(table.times, seconds - kTimeEpsilon) -
                                  table.times.begin());
}

Segment frames_between(const FrameTable& table, std::optional<double> start,
                       std::optional<double> stop) {
  const double from = start.value_or(-HUGE_VAL);
  const double to = stop.value_or(HUGE_VAL);
  if (!(from < to)) return {};
  const FrameNumber first = first_frame_from_time(table, from - slack_at(table, from));
  return {first, first_frame_from_time(table, to - slack_at(table, to)) - first};
}

std::int64_t sample_count(const FrameTable& table, const SampleOptions& options) {
  if (!options.count && !options.fps) throw std::invalid_argument("sample needs count or fps");
  if (options.count.value_or(0) < 0) throw std::invalid_argument("count must not be negative");
  if (options.fps && !(*options.fps > 0 && std::isfinite(*options.fps))) {
    throw std::invalid_argument("fps must be a positive number");
  }
  if (!(options.tolerance >= 0)) throw std::invalid_argument("tolerance must not be negative");
  if (options.min_count < 1 || options.count_multiple < 1) {
    throw std::invalid_argument("min_count and count_multiple must be positive");
  }
  const Span span = span_of(table, options);
  const auto least = static_cast<double>(options.min_count);
  auto count = static_cast<double>(options.count.value_or(INT64_MAX));
  if (options.fps) {
    const double seconds = span.stop - span.start + slack_at(table, span.stop);
    count = std::min(count, std::max(least, std::floor(seconds * *options.fps + 1e-6)));
  }
  const auto multiple = static_cast<double>(options.count_multiple);
  const double rounded_down = std::floor(count / multiple) * multiple;
  count = rounded_down >= least ? rounded_down : std::ceil(count / multiple) * multiple;
  if (count <= kMostIndexedPackets) return static_cast<std::int64_t>(count);
  throw std::invalid_argument(
      fmt::format("count and fps may ask for {} frames at most", kMostIndexedPackets));
}

std::vector<FrameNumber> sample_frames(const FrameTable& table, const SampleOptions& options,
                                       const DecodeCost& cost) {
  const std::int64_t count = sample_count(table, options);
  const Span span = span_of(table, options);
  const FrameNumber first = first_frame_from_time(table, span.start);
  const FrameNumber last = first_frame_from_time(table, span.stop) - 1;
  // Each stays in its own span, or those of a short video would bunch together at keyframes.
  const double tolerance = std::min(
      options.tolerance, (span.stop - span.start) / 2 / std::max(1.0, static_cast<double>(count)));
  std::vector<FrameNumber> exact;
  std::vector<Window> windows;
  for (std::int64_t i = 0; i < count; ++i) {
    const double centre = span.start + (span.stop - span.start) * (static_cast<double>(i) + 0.5) /
                                           static_cast<double>(count);
    const FrameNumber frame =
        std::min(frame_near(table, centre, slack_at(table, centre)), std::max(last, 0));
    exact.push_back(frame);
    if (tolerance == 0) continue;
    const FrameNumber from = std::max(first, first_frame_from_time(table, centre - tolerance));
    const FrameNumber to = std::min(last, last_frame_until(table, centre + tolerance));
    windows.push_back(from <= to ? Window{from, to, std::clamp(frame, from, to)}
                                 : Window{frame, frame, frame});
  }
  if (windows.empty()) return exact;
  const std::optional<std::vector<FrameNumber>> cheapest = cheapest_frames(table, windows);
  return cheapest ? refine_frames(table, *cheapest, windows, cost) : exact;
}

}  // namespace surereel::detail
