#pragma once

#include <string>

#include "cli/status.h"
#include "video_bench/results_file.h"

namespace surereel::bench {

struct Comparison {
  std::string text;
  cli::Status status = cli::Status::Ok;
};

/// `threshold` is the least change in speed that counts, as a fraction.
[[nodiscard]] Comparison compare(const SavedResults& before, const SavedResults& after,
                                 double threshold);

}  // namespace surereel::bench
