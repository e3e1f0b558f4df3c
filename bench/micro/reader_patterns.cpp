// The readers, end to end on one thread, opening included. The built-in clip is tiny, so it shows
// our own costs for each frame and each seek; SUREREEL_BENCH_CLIP names another.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <cstdlib>
#include <random>

#include "surereel/surereel.h"

namespace {

surereel::Source bench_clip() {
  const char* chosen = std::getenv("SUREREEL_BENCH_CLIP");  // NOLINT(concurrency-mt-unsafe)
  return chosen != nullptr ? chosen : SUREREEL_CASES_DIR "/h264_b_pyramid.mp4";
}

template <class Reader, class Work>
void time_reader(benchmark::State& state, const surereel::PictureOptions& picture, Work work) {
  double delivered = 0;
  double decoded = 0;
  for ([[maybe_unused]] auto iteration : state) {
    Reader reader(bench_clip(), {.num_threads = 1, .picture = picture});
    work(reader);
    delivered += static_cast<double>(reader.stats().frames_delivered);
    decoded += static_cast<double>(reader.stats().frames_decoded);
  }
  if (delivered == 0) return;
  state.counters["frames"] = benchmark::Counter(delivered, benchmark::Counter::kIsRate);
  state.counters["decoded_per_frame"] = decoded / delivered;
}

void reader_stream(benchmark::State& state, const surereel::PictureOptions& picture) {
  time_reader<surereel::VideoReader>(state, picture, [](surereel::VideoReader& reader) {
    for (const surereel::Frame& frame : reader) benchmark::DoNotOptimize(frame.data.data());
  });
}

void reader_first_frame(benchmark::State& state) {
  time_reader<surereel::VideoReader>(state, {},
                                     [](surereel::VideoReader& reader) { (void)reader.next(); });
}

void reader_open(benchmark::State& state) {
  time_reader<surereel::Video>(state, {}, [](const surereel::Video& video) { (void)video.size(); });
}

void reader_sample(benchmark::State& state, double tolerance) {
  time_reader<surereel::Video>(state, {}, [tolerance](const surereel::Video& video) {
    (void)video.sample({.count = 8, .tolerance = tolerance});
  });
}

void reader_random(benchmark::State& state) {
  time_reader<surereel::Video>(state, {}, [](const surereel::Video& video) {
    std::mt19937 random(0);
    for (int i = 0; i < 8; ++i) (void)video[static_cast<std::int64_t>(random()) % video.size()];
  });
}

void reader_reverse(benchmark::State& state) {
  time_reader<surereel::Video>(state, {}, [](const surereel::Video& video) {
    for (std::int64_t i = 1; i <= std::min<std::int64_t>(video.size(), 120); ++i) (void)video[-i];
  });
}

surereel::PictureOptions model_input() {
  return {.size = 256,
          .center_crop = 224,
          .dtype = surereel::DType::Float32,
          .mean = {0.485F, 0.456F, 0.406F},
          .std = {0.229F, 0.224F, 0.225F}};
}

BENCHMARK_CAPTURE(reader_stream, rgb, {})->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(reader_stream, model, model_input())->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(reader_stream, borrowed, {.pixels = surereel::Pixels::Yuv, .borrow = true})
    ->Unit(benchmark::kMillisecond);
BENCHMARK(reader_first_frame)->Unit(benchmark::kMillisecond);
BENCHMARK(reader_open)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(reader_sample, exact, 0)->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(reader_sample, loose, 2)->Unit(benchmark::kMillisecond);
BENCHMARK(reader_random)->Unit(benchmark::kMillisecond);
BENCHMARK(reader_reverse)->Unit(benchmark::kMillisecond);

}  // namespace
