#include "plan/clips.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "plan/selection.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

/// These two give so many evenly spaced frames, and repeat the last one past the end.
std::vector<FrameNumber> every_seconds(const FrameTable& table, double first, double step,
                                       std::int64_t count) {
  std::vector<FrameNumber> frames(count);
  for (std::int64_t at = 0; at < count; ++at) {
    const double time = first + static_cast<double>(at) * step;
    frames[at] = frame_at_time(table, std::min(time, table.times.back()));
  }
  return frames;
}

std::vector<FrameNumber> every_frames(const FrameTable& table, std::int64_t first,
                                      std::int64_t stride, std::int64_t count) {
  std::vector<FrameNumber> frames(count);
  for (std::int64_t at = 0; at < count; ++at) {
    frames[at] = static_cast<FrameNumber>(
        std::min<std::int64_t>(first + at * stride, table.frame_count() - 1));
  }
  return frames;
}

/// One frame from each of `count` equal spans of the video, `phase` of the way through it.
std::vector<FrameNumber> spread_over(const FrameTable& table, int count, double phase) {
  const double span = (table.end_time - table.times.front()) / count;
  return every_seconds(table, table.times.front() + phase * span, span, count);
}

std::int64_t frames_spanned(const ClipOptions& clips) {
  return std::int64_t{clips.frames - 1} * clips.stride + 1;
}

double seconds_spanned(const ClipOptions& clips) { return (clips.frames - 1) / *clips.fps; }

/// How many of the video's first frames can start a clip.
std::int64_t start_count(const FrameTable& table, const ClipOptions& clips) {
  if (!clips.fps || clips.frames == 1) {
    return std::max<std::int64_t>(0, table.frame_count() - frames_spanned(clips) + 1);
  }
  // A time within the slack of the end would select a frame that is not there.
  const double limit = table.end_time - kRoundingSlack - seconds_spanned(clips);
  return std::ranges::lower_bound(table.times, limit) - table.times.begin();
}

std::int64_t choose_start(std::int64_t starts, const ClipOptions& clips, int clip, Dice& dice) {
  if (starts == 0) return 0;
  if (clips.start == ClipStart::Random) return dice.below(starts);
  return clips.clips == 1 ? (starts - 1) / 2 : (starts - 1) * clip / (clips.clips - 1);
}

/// The frames from which the clips are cut.
std::vector<FrameNumber> frames_to_tile(const FrameTable& table, const Tiling& tiling,
                                        const std::string& source) {
  constexpr int kMostChosen = 1 << 27;
  if (tiling.whole_video && table.frame_count() >= tiling.frames) {
    return spread_over(table, tiling.frames, 0.5);
  }
  const double seconds = table.end_time - table.times.front() - kRoundingSlack;
  const double count = tiling.fps ? std::max(1.0, std::ceil(seconds * *tiling.fps))
                                  : std::ceil(1.0 * table.frame_count() / tiling.stride);
  if (std::max(count * std::max(1.0, 1.0 * tiling.frames / tiling.step), 1.0 * tiling.frames) >
      kMostChosen) {
    throw LimitError(source, fmt::format("its rows would hold over {} frames", kMostChosen));
  }
  const auto whole = static_cast<std::int64_t>(count);
  return tiling.fps ? every_seconds(table, table.times.front(), 1 / *tiling.fps, whole)
                    : every_frames(table, 0, tiling.stride, whole);
}

}  // namespace

bool is_short(const FrameTable& table, const ClipOptions& clips) {
  return start_count(table, clips) == 0;
}

std::string describe_shortness(const FrameTable& table, const ClipOptions& clips) {
  if (!clips.fps) {
    return fmt::format("it is too short: a clip spans {} frames and it has {}",
                       frames_spanned(clips), table.frame_count());
  }
  return fmt::format("it is too short: a clip needs more than {:g} s and it lasts {:g} s",
                     seconds_spanned(clips), table.end_time - table.times.front());
}

std::vector<FrameNumber> choose_clip(const FrameTable& table, const ClipOptions& clips, int clip,
                                     Dice& dice) {
  const std::int64_t starts = start_count(table, clips);
  if (clips.whole_video && starts > 0) {
    const bool random = clips.start == ClipStart::Random;
    return spread_over(table, clips.frames, random ? dice.fraction() : (clip + 0.5) / clips.clips);
  }
  const std::int64_t start = choose_start(starts, clips, clip, dice);
  return clips.fps ? every_seconds(table, table.times[start], 1 / *clips.fps, clips.frames)
                   : every_frames(table, start, clips.stride, clips.frames);
}

std::vector<std::int64_t> tile_clips(const FrameTable& table, const Tiling& tiling,
                                     const std::string& source) {
  if (tiling.frames < 1 || tiling.stride < 1 || tiling.step < 1 ||
      (tiling.fps && !(std::isnormal(*tiling.fps) && *tiling.fps > 0))) {
    throw std::invalid_argument("frames, stride, step and fps must be positive");
  }
  std::vector<FrameNumber> chosen = frames_to_tile(table, tiling, source);
  if (tiling.repeat_last && std::ssize(chosen) < tiling.frames) {
    chosen.resize(tiling.frames, table.frame_count() - 1);
  }
  std::vector<std::int64_t> indices;
  for (std::int64_t start = 0; start + tiling.frames <= std::ssize(chosen); start += tiling.step) {
    indices.insert(indices.end(), &chosen[start], &chosen[start] + tiling.frames);
  }
  return indices;
}

}  // namespace surereel::detail
