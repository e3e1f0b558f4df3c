#include <fmt/core.h>
#include <sys/stat.h>

#include <map>
#include <set>
#include <stdexcept>

#include "api/setup.h"
#include "os/descriptor.h"
#include "os/staged_file.h"
#include "surereel/error.h"
#include "tools/batch.h"
#include "tools/copy/prepare.h"
#include "tools/copy/settings.h"
#include "tools/video_files.h"

namespace surereel {
namespace {

namespace fs = std::filesystem;

/// The same for every name of one file.
using FileIdentity = std::pair<dev_t, ino_t>;

std::optional<FileIdentity> identity_of(const fs::path& path) {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return std::nullopt;
  return FileIdentity{status.st_dev, status.st_ino};
}

void refuse_to_overwrite_sources(const std::vector<Copy>& copies) {
  std::set<std::optional<FileIdentity>> sources;
  for (const Copy& copy : copies) sources.insert(identity_of(copy.source));
  sources.erase(std::nullopt);
  for (const Copy& copy : copies) {
    if (!sources.contains(identity_of(copy.path))) continue;
    throw std::invalid_argument(
        fmt::format("the copy of {} would replace the source {}; name another folder",
                    copy.source.string(), copy.path.string()));
  }
}

/// What is wrong for every file is said once.
void check_before_any_file(const std::string& name, const CopyOptions& copy,
                           const Options& options) {
  detail::validate_copy(copy);
  static_cast<void>(detail::video_choice(options));
  const Stop stop;
  detail::Counters counters;
  detail::Call call(name, options, stop, counters);
  detail::prepare_to_read(options, call);
  detail::encoder_for_copy(copy, detail::container_for_copy("copy.mp4"), call);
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
    if (const auto [other, fresh] = taken.emplace(path, copies.size()); !fresh) {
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
  check_before_any_file(from.string(), copy, options);
  std::vector<Copy> copies = plan_copies(from, to, stop);
  std::error_code error;
  fs::create_directories(to, error);
  if (error) detail::throw_system_error(to.string(), error.value());

  std::vector<fs::path> sources;
  std::set<fs::path> folders;
  for (const Copy& each : copies) {
    sources.push_back(each.source);
    folders.insert(each.path.parent_path());
  }
  for (const fs::path& each : folders) detail::remove_abandoned_files(each);

  const auto work = [&](const detail::BatchTurn& turn) {
    Copy& each = copies[turn.file];
    CopyOptions own = copy;
    own.on_progress = turn.on_progress;
    try {
      each.made = detail::prepare_in_tree(each.source, each.path, own, turn.options, turn.stop);
    } catch (const std::exception&) {
      each.error = std::current_exception();
    }
  };
  const auto on_file = [&](std::size_t file) {
    if (folder.on_file) folder.on_file(copies[file]);
  };
  detail::run_batch({sources, folder.jobs, work, on_file, copy.on_progress}, options, stop);
  return copies;
}

}  // namespace surereel
