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

/// Those that a Clip's `times` or `indices` name. Throws std::out_of_range.
[[nodiscard]] std::vector<FrameNumber> exact_frames(
    const FrameTable& table, const std::optional<std::vector<double>>& times,
    const std::optional<std::vector<std::int64_t>>& indices, std::optional<double> within);

/// A segment that plays beside others, with the time from which its moments count.
struct AlignedSegment {
  const FrameTable* table = nullptr;
  Segment segment;
  double origin = 0;

  [[nodiscard]] double seconds() const;
  /// The frames of its first so many seconds, and one at least.
  [[nodiscard]] Segment cut_to(double length) const;
  /// Its frames that are on screen when these of another's come on.
  [[nodiscard]] std::vector<FrameNumber> frames_with(const AlignedSegment& other,
                                                     std::vector<FrameNumber> frames) const;
};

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
