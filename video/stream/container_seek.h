#pragma once

#include <optional>

#include "av/video_parameters.h"

namespace surereel::detail {

/// Whether its container has an index that finds a time sooner than an index of ours could be made,
/// and gives the packets after a seek that it gives from the start.
[[nodiscard]] bool seeks_by_container(const av::Demuxer& demuxer, const VideoParameters& video,
                                      Call& call);

/// Moves the demuxer to a keyframe, not after this time on the file's clock, that needs nothing but
/// the stream's first packet. If it returns false, the demuxer may be anywhere.
[[nodiscard]] bool seek_to_keyframe(av::Demuxer& demuxer, const VideoParameters& video,
                                    double seconds, Call& call);

}  // namespace surereel::detail
