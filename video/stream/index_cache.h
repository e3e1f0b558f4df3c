#pragma once

#include <filesystem>
#include <optional>

#include "av/input.h"
#include "index/saved_table.h"

namespace surereel::detail {

[[nodiscard]] Provenance provenance_of(const av::Input& input, int stream_index, Call& call);
/// By its size and its sampled bytes, so a copy is the same file.
[[nodiscard]] bool is_same_file(const Provenance& provenance, const av::Input& input, Call& call);

/// One stream's entry in an `index_cache` folder.
class CacheEntry {
 public:
  CacheEntry(std::filesystem::path folder, const Provenance& provenance, bool remote);

  /// Empty if it is missing, stale, damaged or of an unknown version.
  [[nodiscard]] std::optional<SavedTable> load() const;
  /// Replaces it in one step, so that readers never see a part. A failure is a warning.
  void store(Size picture_size, const FrameTable& table, Call& call) const;

 private:
  [[nodiscard]] std::filesystem::path path() const;

  std::filesystem::path folder_;
  /// All of the name that an entry of format 1 has.
  std::string stem_;
  Provenance provenance_;
  bool remote_;
};

}  // namespace surereel::detail
