#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "video_bench/run.h"

// The JSON that --json writes and compare reads.
namespace surereel::bench {

[[nodiscard]] std::string to_json(const std::vector<Run>& runs, const Plan& plan);

/// What compare needs of a run.
struct SavedRun {
  std::string file;
  std::optional<std::string> error;
  /// Each round's time for one frame; never empty without an error.
  std::vector<double> seconds_a_frame;
  std::vector<double> bare_seconds_a_frame;
  double peak_bytes = 0;
  std::optional<std::string> pixel_checksum;
  std::optional<std::string> file_checksum;
};

/// Values by dotted name, such as "libraries.avcodec.version". A list is words between spaces.
using Properties = std::map<std::string, std::string>;

struct SavedResults {
  Properties stack;
  Properties settings;
  std::vector<SavedRun> runs;
};

/// Throws Failure, naming the file and the cause.
[[nodiscard]] SavedResults load_results(const std::string& path);

}  // namespace surereel::bench
