#include "tools/video_files.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <stdexcept>

#include "base/call.h"
#include "os/descriptor.h"

namespace surereel::detail {
namespace {

namespace fs = std::filesystem;

bool has_video_extension(const fs::path& path) {
  std::string name = path.filename().string();
  for (char& letter : name) letter = letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
  const std::size_t dot = name.rfind('.');
  return dot != std::string::npos && std::ranges::count(kVideoExtensions, name.substr(dot + 1)) > 0;
}

std::error_code add_videos(const fs::path& folder, const fs::path& left_out,
                           std::vector<fs::path>& videos, Call& call) {
  std::error_code error;
  std::error_code ignored;
  for (fs::directory_iterator entry(folder, error); entry != end(entry); entry.increment(error)) {
    call.check();
    const fs::path& path = entry->path();
    if (!entry->is_directory(ignored)) {
      // A pipe or a device could hold up the rest for ever.
      if (has_video_extension(path) && !entry->is_other(ignored)) videos.push_back(path);
    } else if (!entry->is_symlink(ignored) && !fs::equivalent(path, left_out, ignored)) {
      if (add_videos(path, left_out, videos, call)) videos.push_back(path);
    }
  }
  return error;
}

}  // namespace

std::vector<fs::path> find_videos(const fs::path& folder, const Stop& stop,
                                  const fs::path& left_out) {
  const std::string name = folder.string();
  const Options options;
  Counters counters;
  Call call(name, options, stop, counters);
  std::vector<fs::path> videos;
  if (const std::error_code error = add_videos(folder, left_out, videos, call)) {
    throw_system_error(name, error.value());
  }
  if (videos.empty()) {
    throw std::invalid_argument(
        fmt::format("{} holds no file that ends in .{}", name, fmt::join(kVideoExtensions, ", .")));
  }
  std::ranges::sort(videos);
  return videos;
}

}  // namespace surereel::detail
