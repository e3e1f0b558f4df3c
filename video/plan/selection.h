#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "index/frame_table.h"
#include "surereel/video.h"

// From indices and times to frame numbers. These throw std::out_of_range, with the valid range,
// and std::invalid_argument.
namespace surereel::detail {

/// Covers the arithmetic on times, and is far below any clock's tick.
inline constexpr double kTimeEpsilon = 1e-9;

/// Consecutive frames.
struct Segment {
  FrameNumber first = 0;
  FrameNumber count = 0;

  [[nodiscard]] FrameNumber last() const { return first + count - 1; }
};

/// How many pictures are decoded to give these frames, which never fall. It is for a stream in
/// which that depends on more than the table says, and is otherwise empty.
using DecodeCost = std::function<std::int64_t(std::span<const FrameNumber>)>;

/// Times are often rounded to a millisecond, so one this close before a frame selects it.
[[nodiscard]] inline double slack_for_gap(double between_frames) {
  return std::min(0.001, between_frames / 4);
}
/// That of the frames around this time.
[[nodiscard]] double slack_at(const FrameTable& table, double seconds);

[[nodiscard]] FrameNumber frame_at_index(const FrameTable& table, std::int64_t index);
[[nodiscard]] FrameNumber frame_at_time(const FrameTable& table, double seconds,
                                        const TimeOptions& options = {});
/// The last frame whose time is not after this one; -1 if there is none.
[[nodiscard]] FrameNumber last_frame_until(const FrameTable& table, double seconds);
/// The first frame whose time is not before this one; `frame_count()` if there is none.
[[nodiscard]] FrameNumber first_frame_from_time(const FrameTable& table, double seconds);

/// The frames with start <= time < stop, both moved earlier by their slack. There may be none.
[[nodiscard]] Segment frames_between(const FrameTable& table, std::optional<double> start,
                                     std::optional<double> stop);

/// How many frames `sample_frames` gives, so that a limit can be checked first.
[[nodiscard]] std::int64_t sample_count(const FrameTable& table, const SampleOptions& options);
[[nodiscard]] std::vector<FrameNumber> sample_frames(const FrameTable& table,
                                                     const SampleOptions& options,
                                                     const DecodeCost& cost = {});

}  // namespace surereel::detail
