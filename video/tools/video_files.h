#pragma once

#include <array>
#include <filesystem>
#include <string_view>
#include <vector>

#include "surereel/stop.h"

namespace surereel::detail {

/// In a folder, the files that end in these, in any case, are its videos.
inline constexpr std::array<std::string_view, 20> kVideoExtensions{
    "3gp",  "asf", "avi", "flv", "gif", "m2ts", "m4v", "mkv",  "mov", "mp4",
    "mpeg", "mpg", "mts", "mxf", "ogv", "ts",   "vob", "webm", "wmv", "y4m"};

/// Those under a folder, in order of name, but for those under `left_out`. Links to folders are not
/// followed. A folder that cannot be listed stands for its videos, so that it is reported as one.
/// Throws std::invalid_argument if there is none.
[[nodiscard]] std::vector<std::filesystem::path> find_videos(
    const std::filesystem::path& folder, const Stop& stop,
    const std::filesystem::path& left_out = {});

}  // namespace surereel::detail
