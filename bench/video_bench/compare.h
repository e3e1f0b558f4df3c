#pragma once

#include <string>

#include "video_bench/results_file.h"
#include "video_bench/status.h"

namespace surereel::bench {

struct Comparison {
  std::string text;
  Status status = Status::Ok;
};

/// `threshold` is the least change in speed that counts, as a fraction.
[[nodiscard]] Comparison compare(const SavedResults& before, const SavedResults& after,
                                 double threshold);

}  // namespace surereel::bench
