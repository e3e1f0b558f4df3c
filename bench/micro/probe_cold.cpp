// The probe runs once in a process, so each iteration starts a new one and is timed inside it.
#include <benchmark/benchmark.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "probe/gate.h"
#include "surereel/probe.h"

namespace {

constexpr const char* kColdChild = "SUREREEL_COLD_PROBE";

void time_in_new_processes(benchmark::State& state, const std::string& name, void (*first_use)()) {
  if (std::getenv(kColdChild) != nullptr) {  // NOLINT(concurrency-mt-unsafe)
    const auto start = std::chrono::steady_clock::now();
    first_use();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    dprintf(STDOUT_FILENO, "%.9f", taken.count());
    _exit(0);
  }
  const std::string command = std::string(kColdChild) + "=1 /proc/" + std::to_string(getpid()) +
                              "/exe --benchmark_filter=" + name + " 2>/dev/null";
  for ([[maybe_unused]] auto iteration : state) {
    FILE* child = popen(command.c_str(), "r");
    std::string seconds(32, '\0');
    if (child == nullptr || std::fread(seconds.data(), 1, seconds.size(), child) == 0 ||
        pclose(child) != 0) {
      state.SkipWithError("the new process failed");
      break;
    }
    state.SetIterationTime(std::stod(seconds));
  }
}

void probe_gate(benchmark::State& state) {
  time_in_new_processes(state, "probe_gate", [] { (void)surereel::detail::require_safe_build(); });
}

/// The gate, cpuinfo, the check of every kernel family, and what only the report needs.
void probe_whole(benchmark::State& state) {
  time_in_new_processes(state, "probe_whole", [] {
    (void)surereel::detail::require_safe_build();
    benchmark::DoNotOptimize(surereel::probe().ok);
  });
}

BENCHMARK(probe_gate)->UseManualTime()->Iterations(30)->Unit(benchmark::kMillisecond);
BENCHMARK(probe_whole)->UseManualTime()->Iterations(30)->Unit(benchmark::kMillisecond);

}  // namespace
