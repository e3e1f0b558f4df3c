#pragma once

#include <fmt/core.h>

#include <utility>

#include "loader/pending_batch.h"

namespace surereel::detail::loader {

/// Keeps skipping from hiding a mistake, such as a wrong folder, which would train a model on
/// black.
class SkipWatch {
 public:
  /// Warns of the pass's first skip.
  void warn(const PendingBatch& batch, const WarningHandler& handler) {
    for (std::int64_t entry = 0; entry < batch.size && !warned_ && handler; ++entry) {
      const SkippedSource* skip = batch.skip_of(entry);
      warned_ = skip != nullptr;
      if (!warned_) continue;
      handler({WarningCode::Skipped,
               fmt::format("{}; row {} is skipped, and the loader's `skipped` lists all such rows",
                           skip->error.what(), skip->source)});
    }
  }

  /// Throws the first row's error once too many have failed with no good clip among them.
  void count(const PendingBatch& batch, std::int64_t views, bool ends_whole_pass) {
    constexpr int kMostRows = 100;
    constexpr int kShortestPass = 10;
    for (std::int64_t entry = 0; entry < batch.size && !has_read_; ++entry) {
      const SkippedSource* skip = batch.skip_of(entry);
      has_read_ = skip == nullptr;
      if (has_read_) return;
      if (!first_) first_ = skip->exception;
      if (batch.row_of(entry).view + 1 == views && ++rows_ == kMostRows) break;
    }
    if (!has_read_ && rows_ >= (ends_whole_pass ? kShortestPass : kMostRows)) {
      std::rethrow_exception(first_);
    }
  }

 private:
  bool warned_ = false;
  bool has_read_ = false;
  int rows_ = 0;
  std::exception_ptr first_;
};

}  // namespace surereel::detail::loader
