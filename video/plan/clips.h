#pragma once

#include <string>
#include <vector>

#include "index/frame_table.h"
#include "plan/dice.h"
#include "plan/selection.h"
#include "surereel/clip_options.h"
#include "surereel/video.h"

// Which frames make a clip: one drawn for a loader, or all of a video's in turn.
namespace surereel::detail {

/// As `frames_between`, but a segment with no frame throws std::out_of_range.
[[nodiscard]] Segment segment_between(const FrameTable& table, std::optional<double> start,
                                      std::optional<double> stop);
[[nodiscard]] std::string describe_segment(const FrameTable& table, std::optional<double> start,
                                           std::optional<double> stop);

/// Cuts a loader's clips from a segment, which must hold a frame. It owns nothing.
class ClipChooser {
 public:
  /// `frames` is in place of the options' own.
  ClipChooser(const FrameTable& table, Segment segment, const ClipOptions& clips, int frames);

  /// Whether no start leaves room for a clip.
  [[nodiscard]] bool is_short() const { return starts_ == 0; }
  /// Says what the segment has and what a clip needs.
  [[nodiscard]] std::string describe_shortness() const;
  /// The frames of one of its clips. A short segment starts at its first and repeats its last.
  [[nodiscard]] std::vector<FrameNumber> choose(int clip, Dice& dice,
                                                const DecodeCost& cost = {}) const;

 private:
  using ClipFrom = std::function<std::vector<FrameNumber>(FrameNumber)>;

  /// The clip, or the same from another of `starts` if the tolerance allows and it is cheaper.
  [[nodiscard]] std::vector<FrameNumber> moved(std::vector<FrameNumber> clip, Segment starts,
                                               const ClipFrom& from, const DecodeCost& cost) const;
  [[nodiscard]] std::vector<FrameNumber> starting_at(FrameNumber first) const;
  [[nodiscard]] std::int64_t frames_spanned() const {
    return std::int64_t{frames_ - 1} * clips_.stride + 1;
  }
  [[nodiscard]] double seconds_spanned() const { return (frames_ - 1) / clips_.fps.value_or(1); }

  const FrameTable& table_;
  Segment segment_;
  const ClipOptions& clips_;
  int frames_;
  /// How many of the segment's first frames can start a clip.
  std::int64_t starts_ = 0;
};

/// As `Video::clip_indices`. `source` is for its LimitError.
[[nodiscard]] std::vector<std::int64_t> tile_clips(const FrameTable& table, const Tiling& tiling,
                                                   const std::string& source);

}  // namespace surereel::detail
