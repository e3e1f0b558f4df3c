#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "av/ffmpeg.h"

namespace surereel::detail {

/// Whether a file of this kind can show each frame at a time of its own.
[[nodiscard]] bool keeps_any_times(const AVOutputFormat& container, const AVCodec& encoder);

/// Throws std::invalid_argument if a player would show frames of this length for some other time.
void check_frame_length(const AVOutputFormat& container, double seconds);

/// Turns the times of a writer's frames into ticks of its file's clock.
class FrameTimes {
 public:
  /// With `constant_rate`, a tick is a frame. `origin` is the time that becomes 0.
  FrameTimes(const AVOutputFormat& container, AVRational tick, bool constant_rate, double origin)
      : container_(&container), tick_(tick), constant_rate_(constant_rate), origin_(origin) {}

  /// The ticks of the next frames, strictly rising. Throws std::invalid_argument for times that the
  /// file cannot show.
  [[nodiscard]] std::vector<std::int64_t> ticks_for(std::span<const double> times) const;
  /// One of those frames has been written.
  void advance(double time, std::int64_t ticks);

  [[nodiscard]] double origin() const noexcept { return origin_; }
  [[nodiscard]] std::optional<double> last_time() const noexcept { return last_time_; }
  /// Between the last two times that differ, or 0.
  [[nodiscard]] double last_gap() const noexcept { return last_gap_; }
  /// When the last frame ends, if it lasts so long.
  [[nodiscard]] std::int64_t end_after(double seconds) const;
  [[nodiscard]] double seconds_at(std::int64_t ticks) const {
    return static_cast<double>(ticks) * av_q2d(tick_);
  }

 private:
  const AVOutputFormat* container_;
  AVRational tick_;
  bool constant_rate_;
  double origin_;
  std::optional<double> last_time_;
  std::int64_t last_ticks_ = -1;
  double last_gap_ = 0;
};

}  // namespace surereel::detail
