#include <sys/resource.h>

#include <ctime>

#include "video_bench/pass.h"

namespace surereel::bench {
namespace {

double process_cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

}  // namespace

Stopwatch::Stopwatch(Progress& progress)
    : progress_(progress), cpu_at_start_(process_cpu_seconds()) {}

double Stopwatch::elapsed() const {
  return Seconds(std::chrono::steady_clock::now() - start_).count();
}

void Stopwatch::opened() { pass_.open_cpu_seconds = process_cpu_seconds() - cpu_at_start_; }

void Stopwatch::delivered(std::int64_t frames) {
  if (pass_.frames == 0) pass_.first_frame_seconds = elapsed();
  pass_.frames += frames;
  progress_.done.store(pass_.frames, std::memory_order_relaxed);
}

Pass Stopwatch::stop() {
  pass_.seconds = elapsed();
  pass_.cpu_seconds = process_cpu_seconds() - cpu_at_start_;
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  pass_.peak_bytes = std::int64_t{usage.ru_maxrss} * 1024;
  return pass_;
}

}  // namespace surereel::bench
