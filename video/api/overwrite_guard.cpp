#include "api/overwrite_guard.h"

#include <fmt/core.h>
#include <sys/inotify.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <stdexcept>

#include "write/source_checksum.h"

namespace surereel::detail {
namespace {

[[noreturn]] void refuse_overwriting(const Source& source, const std::filesystem::path& path) {
  throw std::invalid_argument(fmt::format(
      "{}: writing {} would replace its source; name another file", source.name(), path.string()));
}

std::uint64_t checksum_of_ends(ByteStore& store, Call& call) {
  const std::int64_t size = store.size().value_or(0);
  const std::int64_t length = std::min<std::int64_t>(size, 64 << 10);
  return checksum_of_bytes(store, {{0, length}, {size - length, size}}, call);
}

}  // namespace

OverwriteGuard::OverwriteGuard(std::span<const std::filesystem::path> destinations) {
  for (const std::filesystem::path& path : destinations) {
    struct stat status {};
    if (::stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) continue;
    by_inode_.try_emplace({status.st_dev, status.st_ino}, path);
    // What cannot be read is no source.
    if (::access(path.c_str(), R_OK) == 0) by_size_.emplace(status.st_size, path);
  }
}

void OverwriteGuard::check_path(const std::filesystem::path& path, const Source& source) const {
  struct stat status {};
  if (::stat(path.c_str(), &status) != 0) return;
  const auto same = by_inode_.find({status.st_dev, status.st_ino});
  if (same != by_inode_.end()) refuse_overwriting(source, same->second);
}

void OverwriteGuard::watch(const Source& source) {
  if (!events_) {
    events_ = own_descriptor(inotify_init1(IN_NONBLOCK | IN_CLOEXEC), source.name());
    for (const auto& [size, path] : by_size_) {
      const int number = inotify_add_watch(*events_, path.c_str(), IN_ACCESS);
      if (number < 0) throw_system_error(path.string(), errno);
      by_watch_.emplace(number, path);
    }
  }
  for (inotify_event earlier{}; ::read(*events_, &earlier, sizeof earlier) > 0;) {
  }
}

void OverwriteGuard::check_unread(const Source& source) const {
  for (inotify_event event{}; ::read(*events_, &event, sizeof event) > 0;) {
    if ((event.mask & IN_ACCESS) != 0) refuse_overwriting(source, by_watch_.at(event.wd));
  }
}

void OverwriteGuard::check(const Source& source, const Options& options, Call& call) {
  if (by_inode_.empty()) return;
  const Source::Origin& origin = source.origin();
  if (const auto* images = std::get_if<Source::Images>(&origin)) {
    for (const std::filesystem::path& file : *images->files) check_path(file, source);
    return;
  }
  const auto* path = std::get_if<std::filesystem::path>(&origin);
  // A file object's name is often its path.
  check_path(path != nullptr ? *path : std::filesystem::path(source.name()), source);
  const bool hidden = std::holds_alternative<std::shared_ptr<Source::Reader>>(origin) ||
                      (options.follow_links && !std::holds_alternative<Source::Url>(origin));
  if (path != nullptr && !hidden) return;

  if (hidden) watch(source);
  const av::Input input = av::open_input(source, options, call);
  if (!input.seekable()) return;
  const auto [first, last] = by_size_.equal_range(path != nullptr ? -1 : input.size().value_or(0));
  if (!hidden && first == last) return;
  const std::uint64_t content = checksum_of_ends(*input.bytes, call);
  if (hidden) {
    static_cast<void>(checksum_of_linked_files(input, options, call));
    check_unread(source);
  }
  for (auto each = first; each != last; ++each) {
    if (checksum_of_ends(*open_file_store(each->second, call), call) != content) continue;
    refuse_overwriting(source, each->second);
  }
}

}  // namespace surereel::detail
