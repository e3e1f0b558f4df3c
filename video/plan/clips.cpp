#include "plan/clips.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "plan/refine.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

double end_of(const FrameTable& table, Segment segment) {
  const FrameNumber after = segment.last() + 1;
  return after < table.frame_count() ? table.times[after] : table.end_time;
}

/// These two give so many evenly spaced frames, and repeat the segment's last past its end.
std::vector<FrameNumber> every_seconds(const FrameTable& table, Segment segment, double first,
                                       double step, std::int64_t count) {
  std::vector<FrameNumber> frames(count);
  for (std::int64_t at = 0; at < count; ++at) {
    const double time =
        std::min(first + static_cast<double>(at) * step, table.times[segment.last()]);
    frames[at] = std::min(frame_at_time(table, time), segment.last());
  }
  return frames;
}

std::vector<FrameNumber> every_frames(Segment segment, std::int64_t first, std::int64_t stride,
                                      std::int64_t count) {
  std::vector<FrameNumber> frames(count);
  for (std::int64_t at = 0; at < count; ++at) {
    frames[at] =
        static_cast<FrameNumber>(std::min<std::int64_t>(first + at * stride, segment.last()));
  }
  return frames;
}

/// The frames from which the clips are cut.
std::vector<FrameNumber> frames_to_tile(const FrameTable& table, Segment segment,
                                        const Tiling& tiling, const std::string& source) {
  constexpr int kMostChosen = 1 << 27;
  const double from = table.times[segment.first];
  const double seconds = end_of(table, segment) - from;
  if (tiling.whole_video && segment.count >= tiling.frames) {
    const double span = seconds / tiling.frames;
    return every_seconds(table, segment, from + 0.5 * span, span, tiling.frames);
  }
  const double slack = slack_at(table, table.times[segment.last()]);
  const double count = tiling.fps ? std::max(1.0, std::ceil((seconds - slack) * *tiling.fps))
                                  : std::ceil(1.0 * segment.count / tiling.stride);
  if (std::max(count * std::max(1.0, 1.0 * tiling.frames / tiling.step), 1.0 * tiling.frames) >
      kMostChosen) {
    throw LimitError(source, fmt::format("its rows would hold over {} frames", kMostChosen));
  }
  const auto whole = static_cast<std::int64_t>(count);
  return tiling.fps ? every_seconds(table, segment, from, 1 / *tiling.fps, whole)
                    : every_frames(segment, segment.first, tiling.stride, whole);
}

}  // namespace

std::string describe_segment(const FrameTable& table, std::optional<double> start,
                             std::optional<double> stop) {
  return fmt::format("the segment [{:g}, {:g}) s", start.value_or(table.times.front()),
                     stop.value_or(table.end_time));
}

Segment segment_between(const FrameTable& table, std::optional<double> start,
                        std::optional<double> stop) {
  const Segment segment = frames_between(table, start, stop);
  if (segment.count > 0) return segment;
  throw std::out_of_range(fmt::format("{} holds no frame: the stream spans [{:g}, {:g})",
                                      describe_segment(table, start, stop), table.times.front(),
                                      table.end_time));
}

std::vector<FrameNumber> exact_frames(const FrameTable& table,
                                      const std::optional<std::vector<double>>& times,
                                      const std::optional<std::vector<std::int64_t>>& indices,
                                      std::optional<double> within) {
  std::vector<FrameNumber> frames;
  if (times) {
    for (const double time : *times) {
      frames.push_back(frame_at_time(table, time, {.match = Match::Nearest, .within = within}));
    }
  } else if (indices) {
    for (const std::int64_t index : *indices) frames.push_back(frame_at_index(table, index));
  }
  return frames;
}

double AlignedSegment::seconds() const { return end_of(*table, segment) - origin; }

Segment AlignedSegment::cut_to(double length) const {
  if (length >= seconds()) return segment;
  const FrameNumber end = frames_between(*table, {}, origin + length).count;
  return {segment.first, std::clamp(end - segment.first, 1, segment.count)};
}

std::vector<FrameNumber> AlignedSegment::frames_with(const AlignedSegment& other,
                                                     std::vector<FrameNumber> frames) const {
  const std::vector<double>& times = table->times;
  for (FrameNumber& frame : frames) {
    const double time = std::clamp(origin + (other.table->times[frame] - other.origin),
                                   times[segment.first], times[segment.last()]);
    // Frames may share a time, and then only their order tells them apart.
    frame = std::min(segment.first + (frame - other.segment.first), segment.last());
    if (std::abs(times[frame] - time) <= kTimeEpsilon) continue;
    frame = std::min(frame_at_time(*table, time), segment.last());
  }
  return frames;
}

ClipChooser::ClipChooser(const FrameTable& table, Segment segment, const ClipOptions& clips,
                         int frames)
    : table_(table), segment_(segment), clips_(clips), frames_(frames) {
  if (!clips.fps || frames == 1) {
    starts_ = std::max<std::int64_t>(0, segment.count - frames_spanned() + 1);
    return;
  }
  // A time within the slack of the end would select a frame that is not there.
  const double slack = slack_at(table, table.times[segment.last()]);
  const double limit = end_of(table, segment) - slack - seconds_spanned();
  const auto times = std::span(table.times).subspan(segment.first, segment.count);
  starts_ = std::ranges::lower_bound(times, limit) - times.begin();
}

std::string ClipChooser::describe_shortness() const {
  if (!clips_.fps) {
    return fmt::format("too short: a clip spans {} frames and it has {}", frames_spanned(),
                       segment_.count);
  }
  return fmt::format("too short: a clip needs more than {:g} s and it lasts {:g} s",
                     seconds_spanned(), end_of(table_, segment_) - table_.times[segment_.first]);
}

std::vector<FrameNumber> ClipChooser::choose(int clip, Dice& dice, const DecodeCost& cost) const {
  if (is_short()) return starting_at(segment_.first);
  const bool random = clips_.start == ClipStart::Random;
  if (clips_.whole_video) {
    const double from = table_.times[segment_.first];
    const double span = (end_of(table_, segment_) - from) / frames_;
    const double first = from + span * (random ? dice.fraction() : (clip + 0.5) / clips_.clips);
    const auto spread = [&](double time) {
      return every_seconds(table_, segment_, time, span, frames_);
    };
    // Any start in the first span keeps the clip within its segment.
    const FrameNumber last_start = first_frame_from_time(table_, from + span) - 1;
    return moved(
        spread(first), {segment_.first, last_start - segment_.first + 1},
        [&](FrameNumber start) { return spread(table_.times[start]); }, cost);
  }
  const std::int64_t offset = random              ? dice.below(starts_)
                              : clips_.clips == 1 ? (starts_ - 1) / 2
                                                  : (starts_ - 1) * clip / (clips_.clips - 1);
  return moved(
      starting_at(segment_.first + static_cast<FrameNumber>(offset)),
      {segment_.first, static_cast<FrameNumber>(starts_)},
      [&](FrameNumber start) { return starting_at(start); }, cost);
}

std::vector<FrameNumber> ClipChooser::moved(std::vector<FrameNumber> clip, Segment starts,
                                            const ClipFrom& from, const DecodeCost& cost) const {
  if (clips_.tolerance == 0) return clip;
  const FrameNumber ideal = clip.front();
  const double time = table_.times[ideal];
  const Window window{
      std::max(starts.first, first_frame_from_time(table_, time - clips_.tolerance)),
      std::min(starts.last(), last_frame_until(table_, time + clips_.tolerance)), ideal};
  const auto clip_at = [&](FrameNumber start) { return start == ideal ? clip : from(start); };
  const FrameNumber start = cheapest_start(table_, window, clip_at);
  if (!cost) return clip_at(start);
  return clip_at(
      refine_start(table_, start, window, [&](FrameNumber at) { return cost(clip_at(at)); }));
}

std::vector<FrameNumber> ClipChooser::starting_at(FrameNumber first) const {
  return clips_.fps ? every_seconds(table_, segment_, table_.times[first], 1 / *clips_.fps, frames_)
                    : every_frames(segment_, first, clips_.stride, frames_);
}

std::vector<std::int64_t> tile_clips(const FrameTable& table, const Tiling& tiling,
                                     const std::string& source) {
  if (tiling.times || tiling.indices) {
    const auto frames = exact_frames(table, tiling.times, tiling.indices, tiling.within);
    return {frames.begin(), frames.end()};
  }
  if (tiling.frames < 1 || tiling.stride < 1 || tiling.step < 1 ||
      (tiling.fps && !(std::isnormal(*tiling.fps) && *tiling.fps > 0))) {
    throw std::invalid_argument("frames, stride, step and fps must be positive");
  }
  const Segment segment = segment_between(table, tiling.start, tiling.stop);
  std::vector<FrameNumber> chosen = frames_to_tile(table, segment, tiling, source);
  if (tiling.repeat_last && std::ssize(chosen) < tiling.frames) {
    chosen.resize(tiling.frames, segment.last());
  }
  std::vector<std::int64_t> indices;
  for (std::int64_t start = 0; start + tiling.frames <= std::ssize(chosen); start += tiling.step) {
    indices.insert(indices.end(), &chosen[start], &chosen[start] + tiling.frames);
  }
  return indices;
}

}  // namespace surereel::detail
