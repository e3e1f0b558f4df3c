#include "video_bench/run.h"

#include <fmt/core.h>

#include <algorithm>

#include "cli/status.h"
#include "os/threads.h"
#include "video_bench/child.h"

namespace surereel::bench {
namespace {

constexpr int kDefaultRounds = 5;
constexpr Seconds kDefaultPatience(10);

ChildResult run_surereel(const std::string& label, const Source& source, Plan plan, bool checksum) {
  return run_in_child(label, [&](Progress& progress, const WarningHandler& on_warning) {
    plan.options.on_warning = [&](const Warning& warning) {
      // The probe's findings are shown once, not for each file.
      if (warning.code != WarningCode::UnsafeBuild) on_warning(warning);
    };
    return surereel_pass(source, plan, checksum, progress);
  });
}

/// surereel reads some files that plain FFmpeg does not, so a failure here is only a warning.
void add_bare_round(Run& run, const std::string& label, const Source& source,
                    const Options& options) {
  try {
    const auto work = [&](Progress& progress, const WarningHandler&) {
      return bare_pass(source, options, run.ours.best, progress);
    };
    run.bare->add(run_in_child(label, work).pass);
  } catch (const std::runtime_error& error) {
    run.warnings.push_back(fmt::format("{}: the bare decode failed: {}", run.file, error.what()));
    run.bare.reset();
  }
}

}  // namespace

void Rounds::add(const Pass& pass) {
  const Pass before = seconds.empty() ? pass : best;
  best = pass.seconds <= before.seconds ? pass : before;
  best.first_frame_seconds = std::min(before.first_frame_seconds, pass.first_frame_seconds);
  best.peak_bytes = std::max(before.peak_bytes, pass.peak_bytes);
  seconds.push_back(pass.seconds);
}

std::optional<double> Rounds::megapixels_per_second(Size size) const {
  if (size == Size()) return std::nullopt;
  return frames_per_second() * size.height * size.width / 1e6;
}

double spread_of(std::vector<double> seconds) {
  std::sort(seconds.begin(), seconds.end());
  return seconds.at(seconds.size() / 2) / seconds.front() - 1;
}

CpuShares cpu_shares(const Pass& pass) {
  // Converting is timed by the wall clock, which runs on while a thread waits for a core.
  const double after_opening = pass.cpu_seconds - pass.open_cpu_seconds;
  const double converting = std::min(pass.stats.convert_seconds, after_opening);
  return {pass.open_cpu_seconds, after_opening - converting, converting};
}

Run measure(const Source& source, const std::string& name, const Plan& plan) {
  const int threads = plan.options.num_threads;
  Run run{.file = name, .threads = threads > 0 ? threads : detail::usable_cores()};
  const bool pipe = is_pipe(source);
  if (!pipe) run.bare.emplace();

  const int rounds = pipe ? 1 : plan.rounds.value_or(kDefaultRounds);
  const auto start = std::chrono::steady_clock::now();
  // The contenders take turns, so that a slow spell of the machine falls on both.
  for (int round = 1; round <= rounds; ++round) {
    ChildResult ours = run_surereel(fmt::format("round {} of {}: surereel", round, rounds), source,
                                    plan, pipe && plan.verify);
    if (round == 1) run.warnings = std::move(ours.warnings);
    run.ours.add(ours.pass);
    run.pixel_checksum = ours.pass.checksum;
    if (run.bare) {
      add_bare_round(run, fmt::format("round {} of {}: bare decode", round, rounds), source,
                     plan.options);
    }
    if (!plan.rounds && std::chrono::steady_clock::now() - start > kDefaultPatience) break;
  }

  if (plan.verify && !pipe) {
    run.pixel_checksum = run_surereel("checksum", source, plan, true).pass.checksum;
    if (const auto* path = std::get_if<std::filesystem::path>(&source.origin())) {
      Checksum of_file;
      of_file.add(*path);
      run.file_checksum = of_file.finish();
    }
  }
  return run;
}

}  // namespace surereel::bench
