#include "loader/choose.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "plan/selection.h"

namespace surereel::detail::loader {
namespace {

std::int64_t frames_spanned(const ClipOptions& clips) {
  return std::int64_t{clips.frames - 1} * clips.stride + 1;
}

double seconds_spanned(const ClipOptions& clips) { return (clips.frames - 1) / *clips.fps; }

/// How many of the video's first frames can start a clip.
std::int64_t start_count(const Video& video, const ClipOptions& clips) {
  if (!clips.fps || clips.frames == 1) {
    return std::max<std::int64_t>(0, video.size() - frames_spanned(clips) + 1);
  }
  const std::vector<double>& pts = video.pts();
  // A time within the slack of the end would select a frame that is not there.
  const double limit = video.end_time() - kRoundingSlack - seconds_spanned(clips);
  return std::lower_bound(pts.begin(), pts.end(), limit) - pts.begin();
}

std::int64_t choose_start(std::int64_t starts, const ClipOptions& clips, int clip, Dice& dice) {
  if (starts == 0) return 0;
  if (clips.start == ClipStart::Random) return dice.below(starts);
  return clips.clips == 1 ? (starts - 1) / 2 : (starts - 1) * clip / (clips.clips - 1);
}

std::vector<std::int64_t> shown_at(const Video& video, double first, double step, int count) {
  std::vector<double> times(count);
  for (int at = 0; at < count; ++at) times[at] = std::min(first + at * step, video.pts().back());
  return video.indices_at(times);
}

int to_even(double value) { return static_cast<int>(std::nearbyint(std::min(value, 1e9))); }

}  // namespace

bool is_short(const Video& video, const ClipOptions& clips) {
  return start_count(video, clips) == 0;
}

std::string describe_shortness(const Video& video, const ClipOptions& clips) {
  if (!clips.fps) {
    return fmt::format("it is too short: a clip spans {} frames and it has {}",
                       frames_spanned(clips), video.size());
  }
  return fmt::format("it is too short: a clip needs more than {:g} s and it lasts {:g} s",
                     seconds_spanned(clips), video.end_time() - video.pts().front());
}

std::vector<std::int64_t> choose_frames(const Video& video, const ClipOptions& clips, int clip,
                                        Dice& dice) {
  const std::int64_t starts = start_count(video, clips);
  if (clips.whole_video && starts > 0) {
    const double first = video.pts().front();
    const double span = (video.end_time() - first) / clips.frames;
    const double phase =
        clips.start == ClipStart::Random ? dice.fraction() : (clip + 0.5) / clips.clips;
    return shown_at(video, first + phase * span, span, clips.frames);
  }
  const std::int64_t start = choose_start(starts, clips, clip, dice);
  if (clips.fps) return shown_at(video, video.pts()[start], 1 / *clips.fps, clips.frames);
  std::vector<std::int64_t> indices(clips.frames);
  for (std::int64_t at = 0; at < clips.frames; ++at) {
    indices[at] = std::min(start + at * clips.stride, video.size() - 1);
  }
  return indices;
}

Crop choose_crop(const Crop& within, const RandomResizedCrop& range, Dice& dice) {
  const auto [narrowest, widest] = range.ratio;
  constexpr int kAttempts = 10;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    const double area =
        dice.between(range.scale.first, range.scale.second) * within.height * within.width;
    const double ratio = std::exp(dice.between(std::log(narrowest), std::log(widest)));
    const int height = to_even(std::sqrt(area / ratio));
    const int width = to_even(std::sqrt(area * ratio));
    if (height < 1 || height > within.height || width < 1 || width > within.width) continue;
    return {within.top + static_cast<int>(dice.below(within.height - height + 1)),
            within.left + static_cast<int>(dice.below(within.width - width + 1)), height, width};
  }
  // The largest centred region of an allowed shape.
  const int height = std::clamp(to_even(within.width / narrowest), 1, within.height);
  const int width = std::clamp(to_even(within.height * widest), 1, within.width);
  return {within.top + (within.height - height) / 2, within.left + (within.width - width) / 2,
          height, width};
}

Crop place_window(Size picture, Size window, int crop, int crops) {
  const int down = picture.height - window.height;
  const int across = picture.width - window.width;
  const double along = static_cast<double>(crop) / (crops - 1);
  return {to_even(down * (down > across ? along : 0.5)),
          to_even(across * (down > across ? 0.5 : along)), window.height, window.width};
}

}  // namespace surereel::detail::loader
