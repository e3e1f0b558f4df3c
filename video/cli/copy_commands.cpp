#include <fmt/core.h>

#include <memory>

#include "cli/commands.h"
#include "cli/interrupts.h"
#include "cli/progress_bar.h"
#include "os/descriptor.h"
#include "os/staged_file.h"
#include "tools/copy/prepare.h"
#include "tools/copy/settings.h"

namespace surereel::cli {
namespace {

namespace fs = std::filesystem;

struct CopyRequest {
  CopyOptions copy;
  Options options;
  int jobs = 0;
  std::optional<double> start;
  std::optional<double> stop;
};

/// A request that shows its progress and its warnings, and that a signal ends tidily.
struct Copying : CopyRequest {
  explicit Copying(const CopyRequest& request) : CopyRequest(request) {
    copy.on_progress = [this](double share) { bar.draw(share, caption); };
    options.on_warning = [this](const Warning& warning) {
      bar.wipe();
      complain("warning: " + warning.message);
    };
  }

  ProgressBar bar;
  Interrupts interrupts;
  std::string caption;
};

/// A mistyped folder is missing, whatever is then wrong with the name of its copy.
Source existing_source(const std::string& argument) {
  Source source = source_of(argument);
  std::error_code error;
  const auto* path = std::get_if<fs::path>(&source.origin());
  if (path != nullptr && !exists(fs::status(*path, error))) {
    detail::throw_system_error(source.name(), error.value());
  }
  return source;
}

/// Removes what killed runs left there.
void sweep_beside(const fs::path& destination) {
  std::error_code ignored;
  detail::remove_abandoned_files(fs::absolute(destination, ignored).parent_path());
}

Status prepare_tree(Copying& job, const fs::path& from, const fs::path& to) {
  std::size_t made = 0;
  std::size_t kept = 0;
  std::size_t failed = 0;
  const auto on_file = [&](const Copy& copy) {
    ++(copy.error ? failed : copy.made ? made : kept);
    job.caption = fmt::format("{} made, {} up to date, {} failed", made, kept, failed);
    try {
      if (copy.error) std::rethrow_exception(copy.error);
    } catch (const std::exception& error) {
      job.bar.wipe();
      complain_of(error, copy.source.string());
    }
  };
  prepare_folder(from, to, job.copy, {job.jobs, on_file}, job.options, job.interrupts.stop());
  job.bar.wipe();
  print_now(job.caption + '\n');
  return failed > 0 ? Status::BadFile : Status::Ok;
}

Status prepare_files(const CopyRequest& request, const Files& files) {
  Copying job(request);
  std::error_code missing;
  if (fs::is_directory(files.at(0), missing)) return prepare_tree(job, files.at(0), files.at(1));
  const Source source = existing_source(files.at(0));
  fs::path path = files.at(1);
  const bool in_folder = !path.empty() && (!path.has_filename() || fs::is_directory(path, missing));
  if (in_folder) path /= fs::path(source.name()).filename().replace_extension(".mp4");
  sweep_beside(path);
  const auto make = in_folder ? detail::prepare_in_tree : prepare;
  if (!make(source, path, job.copy, job.options, job.interrupts.stop())) print_now("up to date\n");
  return Status::Ok;
}

Status cut_file(const CopyRequest& request, const Files& files) {
  Copying job(request);
  sweep_beside(files.at(1));
  cut(source_of(files.at(0)), files.at(1), job.start, job.stop, job.copy, job.options,
      job.interrupts.stop());
  return Status::Ok;
}

FlagGroup copy_flags(CopyOptions& copy, detail::Purpose purpose) {
  const detail::CopyDefaults defaults = detail::defaults_for(purpose);
  const std::string size = defaults.size ? std::to_string(*defaults.size) : "the source's";
  return {
      "Copy",
      {value_flag("--size", "N",
                  fmt::format("The most pixels on the shorter side (default {})", size), copy.size,
                  parse_count),
       value_flag(
           "--crf", "N",
           fmt::format("From 1 to 51; lower is better and larger (default {})", defaults.crf),
           copy.crf, parse_amount),
       value_flag("--gop", "N",
                  fmt::format("Frames from one keyframe to the next (default {})", defaults.gop),
                  copy.gop, parse_count),
       value_flag("--fps", "RATE", "Keep only so many frames a second, each at its own time",
                  copy.fps, parse_amount),
       switch_flag("--tone-map", "Map PQ and HLG to SDR; otherwise they are kept", copy.tone_map),
       switch_flag("--no-audio", "Leave the sound out", copy.audio),
       value_flag("--sample-rate", "HZ", "Resample the sound", copy.sample_rate, parse_count),
       value_flag("--channels", "N", "Remix the sound", copy.channels, parse_count),
       value_flag("--codec", "NAME", "An encoder; by default libx264, or else libopenh264",
                  copy.video.codec, std::identity()),
       settings_flag("--codec-option", "For the encoder; may be repeated", copy.video.options)}};
}

void check_copying(const CopyRequest& request) {
  detail::validate_copy(request.copy);
  check_options(request.options);
}

}  // namespace

Command prepare_command() {
  const auto request = std::make_shared<CopyRequest>();
  return {
      .word = "prepare",
      .summary = "Make copies that are quick to sample, with the same frames at the same times.",
      .files_help = "a video or a folder, and where its copy goes",
      .least_files = 2,
      .most_files = 2,
      .groups = {{"Options", {jobs_flag(request->jobs)}},
                 copy_flags(request->copy, detail::Purpose::Sampling),
                 reading_flags(request->options)},
      .examples = {"raw prepared", "raw prepared --size 336 --fps 10 --no-audio -j 8",
                   "clip.mkv clip.mp4 --tone-map"},
      .check = [request] { check_copying(*request); },
      .run = [request](const Files& files) { return prepare_files(*request, files); }};
}

Command cut_command() {
  const auto request = std::make_shared<CopyRequest>();
  const FlagGroup range{"Range",
                        {value_flag("--start", "TIME", "On the file's clock, as 75.5 or 1:15.5",
                                    request->start, parse_time),
                         value_flag("--stop", "TIME", "A frame at this time is left out",
                                    request->stop, parse_time)}};
  return {
      .word = "cut",
      .summary = "Copy a part of a video, exact to the frame and with its sound.",
      .files_help = "a video, and where the part goes",
      .least_files = 2,
      .most_files = 2,
      .groups = {range, copy_flags(request->copy, detail::Purpose::Keeping),
                 reading_flags(request->options)},
      .examples = {"talk.mp4 part.mp4 --start 12 --stop 17.5", "talk.mp4 ending.mkv --start 58:30"},
      .check = [request] { check_copying(*request); },
      .run = [request](const Files& files) { return cut_file(*request, files); }};
}

}  // namespace surereel::cli
