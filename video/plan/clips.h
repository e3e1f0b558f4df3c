#pragma once

#include <string>
#include <vector>

#include "index/frame_table.h"
#include "plan/dice.h"
#include "surereel/clip_options.h"
#include "surereel/video.h"

// Which frames make a clip: one drawn for a loader, or all of a video's in turn.
namespace surereel::detail {

/// Whether no start leaves room for a clip.
[[nodiscard]] bool is_short(const FrameTable& table, const ClipOptions& clips);
/// Says what the video has and what a clip needs.
[[nodiscard]] std::string describe_shortness(const FrameTable& table, const ClipOptions& clips);

/// The frames of one of a video's clips. A short video starts at its first and repeats its last.
[[nodiscard]] std::vector<FrameNumber> choose_clip(const FrameTable& table,
                                                   const ClipOptions& clips, int clip, Dice& dice);

/// As `Video::clip_indices`. `source` is for its LimitError.
[[nodiscard]] std::vector<std::int64_t> tile_clips(const FrameTable& table, const Tiling& tiling,
                                                   const std::string& source);

}  // namespace surereel::detail
