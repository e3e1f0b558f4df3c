#pragma once

#include <filesystem>

namespace surereel::bench {

/// Encodes five seconds of moving 720p, in H.264 if this FFmpeg can. The file is in memory and
/// lasts as long as the process, so not even Ctrl-C leaves it behind.
[[nodiscard]] std::filesystem::path make_sample_clip();

}  // namespace surereel::bench
