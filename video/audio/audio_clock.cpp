#include "audio/audio_clock.h"

#include <cmath>

namespace surereel::detail {

AudioClock::Reading AudioClock::next(std::optional<double> stamp, int samples, int sample_rate,
                                     bool after_loss) {
  Reading reading{stamp.value_or(0) + shift_, false};
  if (anchor_) {
    reading = {*anchor_ + static_cast<double>(samples_) / sample_rate_, true};
    const double ahead = stamp ? *stamp + shift_ - reading.time : 0;
    if (ahead < -kLongestOverlap) {
      shift_ -= ahead;
    } else if (std::abs(ahead) > kJitter || (after_loss && ahead > 0)) {
      reading = {*stamp + shift_, false};
    }
  }
  if (!reading.follows_on || sample_rate != sample_rate_) {
    anchor_ = reading.time;
    samples_ = 0;
    sample_rate_ = sample_rate;
  }
  samples_ += samples;
  return reading;
}

}  // namespace surereel::detail
