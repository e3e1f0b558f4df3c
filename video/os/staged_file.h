#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "os/descriptor.h"

namespace surereel::detail {

/// The absolute path that writing to this one would reach, through every link, even one that leads
/// to nothing yet. Throws ReadError.
[[nodiscard]] std::filesystem::path real_path(const std::filesystem::path& path);

/// A temporary file beside its destination, which replaces that on `commit()` or else is removed.
class StagedFile {
 public:
  explicit StagedFile(const std::filesystem::path& destination);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  [[nodiscard]] const std::filesystem::path& path() const noexcept { return path_; }
  /// For a caller that does not open `path()` itself.
  void write(std::string_view bytes);
  void commit();

 private:
  std::string name_;
  std::filesystem::path destination_;
  std::filesystem::path path_;
  Descriptor descriptor_;
  bool committed_ = false;
};

/// Removes the temporary files in a folder whose writers were killed.
void remove_abandoned_files(const std::filesystem::path& folder);

}  // namespace surereel::detail
