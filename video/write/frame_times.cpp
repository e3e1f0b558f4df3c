#include "write/frame_times.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "write/encoder_choice.h"

namespace surereel::detail {

bool keeps_any_times(const AVOutputFormat& container, const AVCodec& encoder) {
  return encoder.id != AV_CODEC_ID_MPEG1VIDEO && encoder.id != AV_CODEC_ID_MPEG2VIDEO &&
         (is_mp4(container) || is_matroska(container) ||
          is_one_of(container, {"mpegts", "nut", "flv", "gif", "apng"}));
}

void check_frame_length(const AVOutputFormat& container, double seconds) {
  // It counts hundredths of a second in 16 bits, and browsers take a count of 1 for 10.
  if (!is_one_of(container, {"gif"}) || (seconds > 0.02 - 1e-9 && seconds < 655)) return;
  throw std::invalid_argument(fmt::format(
      "a GIF plays at its speed from 0.002 to 50 fps, and not at {:g}; drop frames, or use .mp4",
      1 / seconds));
}

std::vector<std::int64_t> FrameTimes::ticks_for(std::span<const double> times) const {
  // Times are often rounded to a millisecond.
  constexpr double kTolerance = 0.00105;
  constexpr double kLatest = 1e12;
  std::vector<std::int64_t> result;
  std::optional<double> before = last_time_;
  std::int64_t last = last_ticks_;
  for (const double time : times) {
    if (!(std::abs(time) < kLatest)) {
      throw std::invalid_argument(fmt::format("pts must be seconds, not {}", time));
    }
    if (time < before.value_or(origin_)) {
      throw std::invalid_argument(
          fmt::format("pts must not fall, but {:g} follows {:g}", time, before.value_or(origin_)));
    }
    // Encoders and MP4 cannot have two pictures at one time.
    const std::int64_t ticks =
        std::max<std::int64_t>(std::llround((time - origin_) / av_q2d(tick_)), last + 1);
    const bool skips = (container_->flags & AVFMT_NOTIMESTAMPS) != 0 && ticks > last + 1;
    if (constant_rate_ && (skips || std::abs(seconds_at(ticks) - (time - origin_)) > kTolerance)) {
      throw std::invalid_argument(fmt::format(
          "this file has a constant rate of {:g} fps, so it cannot show a frame at {:g} s; write a "
          ".mp4 or a .mkv, and give pts from its first frame on",
          1 / av_q2d(tick_), time));
    }
    if (before) {
      const auto hundredths = [&](std::int64_t each) {
        return av_rescale_q(each, tick_, {1, 100});
      };
      check_frame_length(*container_,
                         static_cast<double>(hundredths(ticks) - hundredths(last)) / 100);
    }
    result.push_back(last = ticks);
    before = time;
  }
  return result;
}

void FrameTimes::advance(double time, std::int64_t ticks) {
  if (time > last_time_.value_or(time)) last_gap_ = time - last_time_.value_or(time);
  last_time_ = time;
  last_ticks_ = ticks;
}

std::int64_t FrameTimes::end_after(double seconds) const {
  const double ticks = constant_rate_ ? 1 : std::clamp(seconds / av_q2d(tick_), 1.0, 0x1p50);
  return last_ticks_ + std::llround(ticks);
}

}  // namespace surereel::detail
