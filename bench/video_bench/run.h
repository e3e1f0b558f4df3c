#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "surereel/source.h"
#include "video_bench/pass.h"
#include "video_bench/plan.h"

namespace surereel::bench {

/// One contender's passes over a file.
struct Rounds {
  /// The fastest pass, with the least latency and the greatest peak of any.
  Pass best;
  std::vector<double> seconds;

  void add(const Pass& pass);
  [[nodiscard]] double frames_per_second() const {
    return static_cast<double>(best.frames) / best.seconds;
  }
  [[nodiscard]] std::optional<double> megapixels_per_second(Size size) const;
};

/// How far the median round is behind the best one, as a fraction of it.
[[nodiscard]] double spread_of(std::vector<double> seconds);

/// The CPU seconds of a pass, over all of its threads.
struct CpuShares {
  double opening = 0;
  double decoding = 0;
  double converting = 0;
};
[[nodiscard]] CpuShares cpu_shares(const Pass& pass);

/// Everything measured on one file.
struct Run {
  std::string file;
  /// If set, nothing below is.
  std::optional<std::string> error;
  int threads = 0;
  Rounds ours;
  std::optional<Rounds> bare;
  std::optional<Digest> pixel_checksum;
  std::optional<Digest> file_checksum;
  std::vector<std::string> warnings;

  [[nodiscard]] double decoded_per_delivered() const {
    return static_cast<double>(ours.best.stats.frames_decoded) /
           static_cast<double>(ours.best.frames);
  }
};

/// Throws what the reader throws, as a Failure.
[[nodiscard]] Run measure(const Source& source, const std::string& name, const Plan& plan);

/// A table for people.
[[nodiscard]] std::string to_text(const Run& run, const Plan& plan);

}  // namespace surereel::bench
