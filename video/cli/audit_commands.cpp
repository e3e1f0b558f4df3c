#include <fmt/core.h>

#include <memory>

#include "cli/audit_text.h"
#include "cli/commands.h"
#include "cli/progress_bar.h"
#include "probe/gate.h"
#include "surereel/error.h"
#include "tools/batch.h"
#include "tools/video_files.h"

namespace surereel::cli {
namespace {

struct AuditRequest {
  bool quick = false;
  bool json = false;
  int jobs = 0;
  Options options;
};

/// A folder stands for its videos.
std::vector<Source> sources_among(const Files& arguments) {
  std::vector<Source> sources;
  for (const std::string& argument : arguments) {
    std::error_code missing;
    if (argument == "-" || !std::filesystem::is_directory(argument, missing)) {
      sources.push_back(source_of(argument));
      continue;
    }
    try {
      for (auto& path : detail::find_videos(argument, {})) sources.emplace_back(std::move(path));
    } catch (const ReadError&) {
      sources.emplace_back(argument);  // its report will say why
    }
  }
  return sources;
}

AuditReport audit_in_turn(const Source& source, bool quick, const detail::BatchTurn& turn) {
  try {
    return audit(source, {quick, turn.on_progress}, turn.options, turn.stop);
  } catch (const std::exception& error) {
    return {.path = source.name(), .findings = {{"unreadable", error.what()}}};
  }
}

/// `show` gets the reports in the order of the files, and may print.
void audit_files(const AuditRequest& request, const Files& arguments,
                 const std::function<void(const AuditReport&)>& show) {
  detail::require_safe_build();
  const std::vector<Source> sources = sources_among(arguments);
  std::vector<std::filesystem::path> names;
  names.reserve(sources.size());
  for (const Source& source : sources) names.emplace_back(source.name());
  std::vector<std::unique_ptr<AuditReport>> reports(sources.size());
  std::vector<bool> ended(sources.size());
  std::size_t ended_count = 0;
  std::size_t shown = 0;

  ProgressBar bar;
  Options options = request.options;
  options.on_warning = [&](const Warning& warning) {
    bar.wipe();
    complain("warning: " + warning.message);
  };
  const auto work = [&](const detail::BatchTurn& turn) {
    reports[turn.file] =
        std::make_unique<AuditReport>(audit_in_turn(sources[turn.file], request.quick, turn));
  };
  const auto on_file = [&](std::size_t file) {
    ++ended_count;
    for (ended[file] = true; shown < sources.size() && ended[shown]; ++shown) {
      bar.wipe();
      show(*std::exchange(reports[shown], nullptr));
    }
  };
  const auto on_progress = [&](double share) {
    bar.draw(share, fmt::format("{} of {} files", ended_count, sources.size()));
  };
  detail::run_batch({names, request.jobs, work, on_file, on_progress}, options, {});
}

Status print_audit(const AuditRequest& request, const Files& files) {
  Status status = Status::Ok;
  AuditTable table;
  audit_files(request, files, [&](const AuditReport& report) {
    if (!report.ok) status = Status::BadFile;
    print_now(request.json ? to_json(report) + '\n' : table.add(report));
  });
  if (!request.json) print_now(table.summary());
  return status;
}

Status print_info(const AuditRequest& request, const Files& files) {
  Status status = Status::Ok;
  bool printed = false;
  audit_files(request, files, [&](const AuditReport& report) {
    if (!report.info) {
      status = Status::BadFile;
      complain(report.path + ": " + report.findings.front().message);
    }
    if (request.json) {
      print_now(to_json(report) + '\n');
    } else if (report.info) {
      print_now((std::exchange(printed, true) ? "\n" : "") + info_text(report));
    }
  });
  return status;
}

Command command_on_reports(const std::shared_ptr<AuditRequest>& request,
                           Status (*print)(const AuditRequest&, const Files&)) {
  const FlagGroup flags{"Options",
                        {switch_flag("--json", "Print a line of JSON for each file", request->json),
                         jobs_flag(request->jobs)}};
  return {.operands = "PATH...",
          .files_help = "videos, folders or URLs",
          .least_files = 1,
          .most_files = SIZE_MAX,
          .groups = {flags, reading_flags(request->options)},
          .check = [request] { check_options(request->options); },
          .run = [request, print](const Files& files) { return print(*request, files); }};
}

}  // namespace

Command audit_command() {
  const auto request = std::make_shared<AuditRequest>();
  Command command = command_on_reports(request, print_audit);
  command.word = "audit";
  command.summary = "Decode videos, and list those that need attention.";
  command.groups.front().flags.push_back(
      switch_flag("--quick", "Read only the indexes, which misses most damage", request->quick));
  command.examples = {"raw", "raw more/*.mkv --quick",
                      "raw --json | jq -r 'select(.ok | not).path'"};
  return command;
}

Command info_command() {
  Command command =
      command_on_reports(std::make_shared<AuditRequest>(AuditRequest{.quick = true}), print_info);
  command.word = "info";
  command.summary = "Describe videos, with their exact lengths.";
  command.examples = {"clip.mp4", "clip.mp4 --json | jq .info.num_frames"};
  return command;
}

}  // namespace surereel::cli
