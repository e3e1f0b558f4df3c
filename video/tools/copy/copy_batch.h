#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <vector>

#include "surereel/prepare.h"
#include "tools/batch.h"

namespace surereel::detail {

/// For telling whether two paths are one. A path that cannot be followed fails later, alone.
[[nodiscard]] std::filesystem::path real_path_or_itself(const std::filesystem::path& path);

/// What is wrong for every file is said once. `example` names a container that they may have.
void check_before_any_copy(const std::string& name, const std::filesystem::path& example,
                           const CopyOptions& copy, const Options& options);

/// As FolderOptions, for a caller that wants to know the row.
struct RowOptions {
  int jobs = 0;
  std::function<void(std::size_t row, const Copy&)> on_row{};
};
[[nodiscard]] RowOptions by_rows(const FolderOptions& folder);

struct CopyBatch {
  /// They have their sources and paths, and get the rest.
  std::vector<Copy>& copies;
  /// Runs on other threads. What it throws is that copy's error.
  std::function<Copy(std::size_t row, const CopyOptions&, const BatchTurn&)> make;
  /// Whether a copy's share of the work goes by the size of its source.
  bool by_source_size = false;
  /// The rows, in the order to take them; by default their own.
  std::span<const std::size_t> order{};
};

/// It first removes the unfinished files that killed runs left in the copies' folders.
void run_copies(const CopyBatch& batch, const CopyOptions& copy, const RowOptions& rows,
                const Options& options, const Stop& stop);

}  // namespace surereel::detail
