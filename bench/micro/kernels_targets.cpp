// Every kernel on every instruction set that this CPU runs, and what choosing among them costs.
#include <benchmark/benchmark.h>

#include <string>

#include "convert/cpu/kernels/dispatch.h"
#include "convert/cpu/kernels/exercises.h"

namespace surereel::kernels {
namespace {

void time_exercise(benchmark::State& state, const Exercise& exercise, const Kernels* kernels) {
  // One row of 1080p, with the taps that shrinking it to 224 takes.
  Workspace workspace(/*seed=*/1);
  const Call call = exercise.prepare(workspace, {.width = 1920, .height = 10});
  for ([[maybe_unused]] auto turn : state) {
    call(*kernels);
    benchmark::ClobberMemory();
  }
}

void time_choosing(benchmark::State& state) {
  const std::vector<Target> targets = compiled_targets();
  for ([[maybe_unused]] auto turn : state) {
    benchmark::DoNotOptimize(choose(targets, detail::cpu_features(), ""));
  }
}

[[maybe_unused]] const bool kExercisesRegistered = [] {
  std::vector<Target> targets = compiled_targets();
  targets.push_back({"scalar", &kReference, true, {}});
  for (const Exercise& exercise : exercises()) {
    for (const Target& target : targets) {
      if (!target.supported) continue;
      const std::string name =
          "kernel/" + std::string(exercise.name) + "/" + std::string(target.name);
      benchmark::RegisterBenchmark(name.c_str(), time_exercise, exercise, target.kernels);
    }
  }
  benchmark::RegisterBenchmark("kernel/choose", time_choosing)->Unit(benchmark::kMicrosecond);
  return true;
}();

}  // namespace
}  // namespace surereel::kernels
