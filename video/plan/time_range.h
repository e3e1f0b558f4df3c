#pragma once

#include <cstdint>
#include <vector>

#include "index/frame_table.h"
#include "surereel/read_video.h"

// torchvision's rules for a range of time, which it states in whole ticks of a stream's clock.
namespace surereel::detail {

/// Throws std::invalid_argument.
void validate_range(const TimeRange& range);

[[nodiscard]] std::int64_t ticks_at(double seconds, Rational time_base);
[[nodiscard]] std::vector<FrameNumber> frames_in(const FrameTable& table, const TimeRange& range,
                                                 Rational time_base);
/// `time_base` is that of the stream whose ticks the range counts.
[[nodiscard]] AudioRequest audio_in(const TimeRange& range, Rational time_base, int sample_rate);

}  // namespace surereel::detail
