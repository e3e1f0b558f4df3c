#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "loader/dice.h"
#include "surereel/clip_options.h"
#include "surereel/video.h"

namespace surereel::detail::loader {

/// Whether no start leaves room for a clip.
[[nodiscard]] bool is_short(const Video& video, const ClipOptions& clips);
/// Says what the video has and what a clip needs.
[[nodiscard]] std::string describe_shortness(const Video& video, const ClipOptions& clips);

/// The frames of one of a video's clips. A short video starts at its first and repeats its last.
[[nodiscard]] std::vector<std::int64_t> choose_frames(const Video& video, const ClipOptions& clips,
                                                      int clip, Dice& dice);

[[nodiscard]] Crop choose_crop(const Crop& within, const RandomResizedCrop& range, Dice& dice);

/// Where one of several windows lies: they are evenly spaced along the side with more room, and
/// centred on the other. The middle one is the centre crop.
[[nodiscard]] Crop place_window(Size picture, Size window, int crop, int crops);

}  // namespace surereel::detail::loader
