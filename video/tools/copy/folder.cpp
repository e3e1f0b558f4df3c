#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <stdexcept>

#include "api/overwrite_guard.h"
#include "os/descriptor.h"
#include "os/staged_file.h"
#include "tools/copy/copy_batch.h"
#include "tools/copy/copy_source.h"
#include "tools/copy/prepare.h"
#include "tools/video_files.h"

namespace surereel {
namespace {

namespace fs = std::filesystem;

void refuse_to_overwrite_sources(const std::vector<Copy>& copies) {
  std::vector<fs::path> paths(copies.size());
  std::ranges::transform(copies, paths.begin(), &Copy::path);
  const detail::OverwriteGuard guard(paths);
  for (const Copy& copy : copies) guard.check_path(copy.source, copy.source);
}

}  // namespace

std::vector<Copy> plan_copies(const fs::path& from, const fs::path& to, const Stop& stop) {
  detail::require_local(to);
  std::error_code missing;
  if (to.empty() || fs::equivalent(from, to, missing)) {
    throw std::invalid_argument(from.string() + ": its copies need a folder of their own");
  }
  std::vector<Copy> copies;
  std::map<fs::path, std::size_t> taken;
  for (fs::path& source : detail::find_videos(from, stop, to)) {
    fs::path path = to / source.lexically_relative(from).replace_extension(".mp4");
    if (const auto [other, fresh] = taken.emplace(detail::real_path_or_itself(path), copies.size());
        !fresh) {
      throw std::invalid_argument(fmt::format("{} and {} would both become {}; rename one",
                                              copies[other->second].source.string(),
                                              source.string(), path.string()));
    }
    copies.push_back({std::move(source), std::move(path)});
  }
  refuse_to_overwrite_sources(copies);
  return copies;
}

std::vector<Copy> prepare_folder(const fs::path& from, const fs::path& to, const CopyOptions& copy,
                                 const FolderOptions& folder, const Options& options,
                                 const Stop& stop) {
  detail::check_before_any_copy(from.string(), "copy.mp4", copy, options);
  const detail::WorkingFolder home;
  std::vector<Copy> copies = plan_copies(from, to, stop);
  std::error_code error;
  fs::create_directories(home.anchor(to), error);
  if (error) detail::throw_system_error(to.string(), error.value());

  const auto make = [&](std::size_t row, const CopyOptions& own, const detail::BatchTurn& turn) {
    return detail::prepare_file(home.anchor(copies[row].source), home.anchor(copies[row].path), own,
                                detail::Naming::Derived, turn.options, turn.stop);
  };
  detail::run_copies({.copies = copies, .make = make, .by_source_size = true}, copy,
                     detail::by_rows(folder), options, stop);
  return copies;
}

}  // namespace surereel
