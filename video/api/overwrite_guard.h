#pragma once

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <span>

#include "base/call.h"
#include "os/descriptor.h"
#include "surereel/source.h"

namespace surereel::detail {

/// Keeps a tool from replacing a file that it reads.
///
/// A path, whole or in part, is compared by its inode. But a playlist's parts are opened inside
/// FFmpeg, and a file object may stand for anything. So such a source is read while the kernel
/// watches the destinations for readers. Bytes that are in memory already, as a mapped file's are,
/// and a URL, are taken for a destination that has the same content.
///
/// All of that is done only for destinations that exist.
class OverwriteGuard {
 public:
  explicit OverwriteGuard(std::span<const std::filesystem::path> destinations);

  /// Throws std::invalid_argument if it reads one of them.
  void check(const Source& source, const Options& options, Call& call);
  /// Likewise, for one file of a source.
  void check_path(const std::filesystem::path& path, const Source& source) const;

 private:
  void watch(const Source& source);
  void check_unread(const Source& source) const;

  std::map<std::pair<dev_t, ino_t>, std::filesystem::path> by_inode_;
  std::multimap<std::int64_t, std::filesystem::path> by_size_;
  Descriptor events_;
  std::map<int, std::filesystem::path> by_watch_;
};

}  // namespace surereel::detail
