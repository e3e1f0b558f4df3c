#pragma once

#include <cstddef>
#include <filesystem>
#include <functional>
#include <span>

#include "surereel/options.h"

namespace surereel::detail {

/// What the work on one file of a batch is to use.
struct BatchTurn {
  std::size_t file;
  /// With its share of the threads, and with warnings kept for the caller's thread.
  const Options& options;
  const Stop& stop;
  const std::function<void(double)>& on_progress;
};

struct FileBatch {
  /// Their sizes say how much of the work each is. They need not exist.
  std::span<const std::filesystem::path> files;
  /// Files at a time. 0 is one for each core.
  int jobs = 0;
  /// Runs on other threads. What it throws ends the batch.
  std::function<void(const BatchTurn&)> work;
  /// These two run on the caller's thread. Files are given in the order that they end.
  std::function<void(std::size_t file)> on_file{};
  std::function<void(double)> on_progress{};
};

/// `options.timeout` is left to each file, and `stop` is for the whole.
void run_batch(const FileBatch& batch, const Options& options, const Stop& stop);

}  // namespace surereel::detail
