#include "video_bench/jobs.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <system_error>
#include <utility>

#include "probe/gate.h"
#include "surereel/probe.h"
#include "surereel/sheet.h"
#include "video_bench/compare.h"
#include "video_bench/results_file.h"
#include "video_bench/sample_clip.h"

namespace surereel::bench {
namespace {

/// At once, so that results and complaints keep their order in a log.
void print_now(std::string_view text) {
  fmt::print("{}", text);
  if (std::fflush(stdout) != 0) {
    throw std::system_error(errno, std::generic_category(), "cannot write the results");
  }
}

Source source_of(const std::string& argument) {
  return argument == "-" ? Source::pipe(STDIN_FILENO) : Source::parse(argument);
}

Status measure_files(const Command& command) {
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
      runs.push_back(measure(source, name, command));
    } catch (const std::exception& error) {
      std::string message = error.what();
      if (!message.starts_with(source.name())) message = name + ": " + message;
      complain(message);
      status = std::max(status, status_of(error));
      runs.push_back({.file = name, .error = message});
      return;
    }
    for (const std::string& warning : runs.back().warnings) complain("warning: " + warning);
    if (command.json) return;
    if (std::exchange(printed, true)) print_now("\n");
    print_now(to_text(runs.back(), command));
  };

  if (command.files.empty()) add_run(make_sample_clip(), "sample clip");
  for (const std::string& file : command.files) {
    const Source source = source_of(file);
    add_run(source, source.name());
  }
  if (command.json) print_now(to_json(runs, command) + '\n');
  return status;
}

Status doctor(const Command& command) {
  const Report report = probe();
  print_now((command.json ? to_json(report) : to_text(report)) + '\n');
  return report.ok ? Status::Ok : Status::Refused;
}

Status compare_files(const Command& command) {
  const SavedResults before = load_results(command.files.at(0));
  const SavedResults after = load_results(command.files.at(1));
  const Comparison comparison = compare(before, after, command.threshold / 100);
  print_now(comparison.text);
  return comparison.status;
}

Status write_sheet(const Command& command) {
  std::error_code missing;
  if (std::filesystem::equivalent(command.files.at(0), command.output, missing)) {
    throw std::invalid_argument("-o names the video itself");
  }
  Options options = command.options;
  options.on_warning = [](const Warning& warning) { complain("warning: " + warning.message); };
  SheetOptions layout{.columns = command.columns};
  layout.count = command.frames.value_or(layout.count);
  layout.tile_size = command.tile_size.value_or(layout.tile_size);
  const std::string png = contact_sheet(Video(source_of(command.files.at(0)), options), layout);

  std::ofstream file(command.output, std::ios::binary);
  if (!(file << png << std::flush)) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + command.output);
  }
  return Status::Ok;
}

}  // namespace

Status run_job(const Command& command) {
  switch (command.job) {
    case Job::Measure:
      return measure_files(command);
    case Job::Doctor:
      return doctor(command);
    case Job::Compare:
      return compare_files(command);
    case Job::Sheet:
      return write_sheet(command);
    case Job::Help:
      print_now(command.help);
  }
  return Status::Ok;
}

}  // namespace surereel::bench
