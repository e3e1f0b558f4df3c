#include "cli/commands.h"

#include <unistd.h>

#include <fstream>
#include <memory>
#include <system_error>

#include "api/overwrite_guard.h"
#include "base/limits.h"
#include "convert/cpu/converter.h"
#include "surereel/probe.h"
#include "surereel/sheet.h"

namespace surereel::cli {
namespace {

struct SheetRequest {
  std::string output;
  SheetOptions layout;
  Options options;
};

Status write_sheet(SheetRequest request, const std::string& video) {
  const Source source = source_of(video);
  const std::filesystem::path output = request.output;
  const Stop stop;
  detail::Counters counters;
  detail::Call call(source.name(), request.options, stop, counters);
  detail::OverwriteGuard({&output, 1}).check(source, request.options, call);
  request.options.on_warning = [](const Warning& warning) {
    complain("warning: " + warning.message);
  };
  const std::string png = contact_sheet(Video(source, request.options), request.layout);
  std::ofstream file(request.output, std::ios::binary);
  if (!(file << png << std::flush)) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + request.output);
  }
  return Status::Ok;
}

}  // namespace

Command sheet_command() {
  const auto request = std::make_shared<SheetRequest>();
  SheetOptions& layout = request->layout;
  const FlagGroup flags{
      "Sheet",
      {value_flag("-o,--output", "OUT.png", "Where to write it", request->output, std::identity()),
       value_flag("--frames", "N", "How many to show (default 16)", layout.count, parse_count),
       value_flag("--columns", "N", "By default, enough to fill about 1,000 pixels", layout.columns,
                  parse_count),
       value_flag("--tile-size", "N", "The longer side of each picture (default 240)",
                  layout.tile_size, parse_count)}};
  const auto check = [request] {
    if (request->output.empty()) throw std::invalid_argument("sheet needs -o OUT.png");
    check_options(request->options);
  };
  return {.word = "sheet",
          .summary = "Write a contact sheet with times.",
          .operands = "FILE",
          .files_help = "one video",
          .least_files = 1,
          .most_files = 1,
          .groups = {flags, picture_flags(request->options), reading_flags(request->options)},
          .examples = {"clip.mp4 -o sheet.png --frames 24"},
          .check = check,
          .run = [request](const Files& files) { return write_sheet(*request, files.front()); }};
}

Command doctor_command() {
  const auto json = std::make_shared<bool>(false);
  const auto run = [json](const Files& /*none*/) {
    const Report report = probe();
    print_now((*json ? to_json(report) : to_text(report)) + '\n');
    return report.ok ? Status::Ok : Status::Refused;
  };
  return {.word = "doctor",
          .summary = "Report on FFmpeg, the CPU and the kernels.",
          .files_help = "no files",
          .groups = {{"Options", {switch_flag("--json", "Print JSON", *json)}}},
          .examples = {"--json > report.json"},
          .run = run};
}

Program surereel_program() {
  return {"surereel",
          "Check videos, and make them quick to train on. For example:\n"
          "  surereel audit raw\n"
          "  surereel prepare raw prepared",
          {audit_command(), prepare_command(), cut_command(), info_command(), sheet_command(),
           doctor_command()}};
}

Source source_of(const std::string& argument) {
  return argument == "-" ? Source::pipe(STDIN_FILENO) : Source::parse(argument);
}

void check_options(const Options& options) {
  detail::validate_shared(options);
  detail::validate(options.picture);
}

Flag jobs_flag(int& jobs) {
  return value_flag(
      "-j,--jobs", "N", "Files at a time; one for each core by default", jobs,
      [](std::string_view text) { return static_cast<int>(parse_integer(text, 0, INT32_MAX)); });
}

}  // namespace surereel::cli
