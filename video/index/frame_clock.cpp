#include "index/frame_clock.h"

namespace surereel::detail {
namespace {

bool fell(std::int64_t time, std::int64_t& last) {
  if (time == kNoTime) return false;
  const bool fault = last != kNoTime && time < last;
  last = time;
  return fault;
}

}  // namespace

FrameClock::FrameClock(Rational time_base, std::optional<double> fps)
    : time_base_(time_base), usual_duration_(fps ? 1 / *fps : kFallbackFrameDuration) {}

FrameClock::Reading FrameClock::next(std::int64_t pts, std::int64_t dts, std::int64_t duration) {
  pts_faults_ += static_cast<int>(fell(pts, last_pts_)) - static_cast<int>(fell(dts, last_dts_));
  // Times that fall again and again were written in decoding order, so the dts is the better one.
  const bool use_pts = pts != kNoTime && pts_faults_ < 2;
  const std::int64_t ticks = use_pts ? pts : dts;
  const std::optional<double> stated =
      ticks == kNoTime ? std::nullopt : std::optional(to_seconds(ticks, time_base_));

  Reading reading{stated.value_or(0),
                  duration > 0 ? to_seconds(duration, time_base_) : usual_duration_};
  const bool usable =
      stated && (!last_ || *stated > last_->time || (*stated == last_->time && !last_rejected_));
  if (!usable && last_) {
    // After a restart of the clock, the gaps between the file's times still hold.
    const bool gap_known = stated && last_rejected_ && *stated > *last_rejected_;
    reading.time = last_->time + (gap_known ? *stated - *last_rejected_ : last_->duration);
  }
  last_rejected_ = usable ? std::nullopt : stated;
  repaired_ = repaired_ || !usable || !use_pts;
  last_ = reading;
  return reading;
}

FrameClock::Reading FrameClock::next_lost(std::int64_t pts, std::int64_t dts,
                                          std::int64_t duration) {
  return pts == kNoTime ? next(pts, dts, duration) : FrameClock(*this).next(pts, dts, duration);
}

}  // namespace surereel::detail
