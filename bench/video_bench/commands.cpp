#include "video_bench/commands.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "cli/commands.h"
#include "probe/gate.h"
#include "surereel/probe.h"
#include "video_bench/compare.h"
#include "video_bench/results_file.h"
#include "video_bench/sample_clip.h"

namespace surereel::bench {
namespace {

using namespace cli;

constexpr int kMostRounds = 10'000;

Status measure_files(const Plan& plan, const Files& files) {
  detail::require_safe_build();
  // This also does the checks of first use, which every pass then inherits and none is timed for.
  for (const Finding& finding : probe().findings) {
    if (finding.severity == Severity::Warn) complain("warning: " + finding.reason);
  }

  Status status = Status::Ok;
  std::vector<Run> runs;
  bool printed = false;
  const auto add_run = [&](const Source& source, const std::string& name) {
    try {
      runs.push_back(measure(source, name, plan));
    } catch (const std::exception& error) {
      status = std::max(status, status_of(error));
      runs.push_back({.file = name, .error = complain_of(error, name)});
      return;
    }
    for (const std::string& warning : runs.back().warnings) complain("warning: " + warning);
    if (plan.json) return;
    if (std::exchange(printed, true)) print_now("\n");
    print_now(to_text(runs.back(), plan));
  };

  if (files.empty()) add_run(make_sample_clip(), "sample clip");
  for (const std::string& file : files) {
    const Source source = source_of(file);
    add_run(source, source.name());
  }
  if (plan.json) print_now(to_json(runs, plan) + '\n');
  return status;
}

FlagGroup pattern_flags(Plan& plan) {
  const auto parse_pattern = [](std::string_view text) {
    return static_cast<Pattern>(parse_choice(text, kPatternNames));
  };
  const auto parse_seed = [](std::string_view text) {
    return static_cast<std::uint32_t>(parse_integer(text, 0, UINT32_MAX));
  };
  return {
      "Work",
      {value_flag("--pattern", "NAME", "stream (default), sample, random or reverse", plan.pattern,
                  parse_pattern),
       value_flag("--frames", "N",
                  "How many to deliver: all by default, or 32 for sample and random", plan.frames,
                  parse_count),
       value_flag("--tolerance", "SECONDS", "With sample: slack in which to pick cheaper frames",
                  plan.tolerance, parse_amount),
       value_flag("--seed", "N", "With random: picks the frames", plan.seed, parse_seed)}};
}

FlagGroup result_flags(Plan& plan) {
  const auto parse_rounds = [](std::string_view text) {
    return static_cast<int>(parse_integer(text, 1, kMostRounds));
  };
  return {"Results",
          {value_flag("--rounds", "N", "By default 5, or as many as start within 10 seconds",
                      plan.rounds, parse_rounds),
           switch_flag("--verify", "Add a checksum of the pixels, for compare", plan.verify),
           switch_flag("--json", "Print JSON", plan.json)}};
}

/// For flags that change the work.
FlagGroup recorded(FlagGroup group, Plan& plan) {
  group.on_given = [&plan](const Flag& flag, std::string_view value) {
    const std::string name = flag.name.substr(2);
    // These values are not recorded, since headers hold passwords and results get shared.
    if (flag.is_setting()) {
      plan.settings[name + " " + parse_setting(value).first] = "set";
    } else {
      plan.settings[name] = value;
    }
  };
  return group;
}

void check_together(const Plan& plan) {
  if (plan.pattern != Pattern::Sample && plan.settings.contains("tolerance")) {
    throw std::invalid_argument("--tolerance needs --pattern sample");
  }
  if (plan.pattern != Pattern::Random && plan.settings.contains("seed")) {
    throw std::invalid_argument("--seed needs --pattern random");
  }
  check_options(plan.options);
}

Command measure_command() {
  const auto plan = std::make_shared<Plan>();
  return {.summary = "Measure surereel on your videos, beside a bare decode.",
          .operands = "[FILE...]",
          .files_help = "paths, URLs, or - for standard input; with none, it makes a sample clip",
          .most_files = SIZE_MAX,
          .groups = {recorded(pattern_flags(*plan), *plan), result_flags(*plan),
                     recorded(picture_flags(plan->options), *plan),
                     recorded(reading_flags(plan->options), *plan)},
          .check = [plan] { check_together(*plan); },
          .run = [plan](const Files& files) { return measure_files(*plan, files); }};
}

Command compare_command() {
  const auto percent = std::make_shared<double>(5);
  const auto run = [percent](const Files& files) {
    const SavedResults before = load_results(files.at(0));
    const Comparison comparison = compare(before, load_results(files.at(1)), *percent / 100);
    print_now(comparison.text);
    return comparison.status;
  };
  return {.word = "compare",
          .summary = "Show what changed between two --json results.",
          .operands = "A.json B.json",
          .files_help = "two files: the earlier results, then the later",
          .least_files = 2,
          .most_files = 2,
          .groups = {{"Options",
                      {value_flag("--threshold", "PERCENT",
                                  "The least change in speed that counts (default 5)", *percent,
                                  parse_amount)}}},
          .run = run};
}

}  // namespace

cli::Program video_bench_program() {
  return {
      "video-bench", "", {measure_command(), doctor_command(), compare_command(), sheet_command()}};
}

}  // namespace surereel::bench
