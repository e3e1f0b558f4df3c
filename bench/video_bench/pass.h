#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>

#include "surereel/info.h"
#include "surereel/source.h"
#include "video_bench/checksum.h"
#include "video_bench/plan.h"
#include "video_bench/progress.h"

namespace surereel::bench {

/// What was read, and what it became.
struct Subject {
  std::array<char, 32> codec{};
  int stream_index = 0;
  /// Upright; zero if unknown.
  Size size;
  DType dtype = DType::UInt8;
  /// Of one frame, or of its first plane; the unused end is zero.
  std::array<std::int64_t, 3> shape{};
};

/// One go at a file, in a process of its own. It is plain data, so that it can leave that process.
/// Times count from before the file is opened.
struct Pass {
  std::int64_t frames = 0;
  double seconds = 0;
  double first_frame_seconds = 0;
  double cpu_seconds = 0;
  double open_cpu_seconds = 0;
  std::int64_t peak_bytes = 0;
  Stats stats;
  Subject subject;
  std::optional<Digest> checksum;
};

/// Takes the times of a pass, the same way for every contender.
class Stopwatch {
 public:
  explicit Stopwatch(Progress& progress);

  void opened();
  void delivered(std::int64_t frames);
  [[nodiscard]] std::int64_t frames() const { return pass_.frames; }
  [[nodiscard]] Pass stop();

 private:
  [[nodiscard]] double elapsed() const;

  Progress& progress_;
  Pass pass_;
  double cpu_at_start_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// Whether it can be read only once.
[[nodiscard]] bool is_pipe(const Source& source);

/// Reads the command's pattern with surereel.
[[nodiscard]] Pass surereel_pass(const Source& source, const Plan& plan, bool checksum,
                                 Progress& progress);

/// Decodes as many frames as `ours` delivered, from the start, with FFmpeg alone, and converts
/// none.
[[nodiscard]] Pass bare_pass(const Source& source, const Options& options, const Pass& ours,
                             Progress& progress);

}  // namespace surereel::bench
