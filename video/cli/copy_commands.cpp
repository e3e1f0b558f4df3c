#include <fmt/core.h>

#include <array>
#include <cmath>
#include <memory>

#include "cli/commands.h"
#include "cli/cut_table.h"
#include "cli/interrupts.h"
#include "cli/progress_bar.h"
#include "os/descriptor.h"
#include "os/staged_file.h"
#include "tools/copy/cut.h"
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
  std::string table;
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

/// Counts the copies of a batch as they end, and names each that fails.
class Tally {
 public:
  explicit Tally(Copying& job) : job_(job) {}

  void add(const Copy& copy, const std::function<void(const std::exception&)>& complain_of_error) {
    ++(copy.error ? failed_ : copy.made ? made_ : kept_);
    job_.caption = text();
    try {
      if (copy.error) std::rethrow_exception(copy.error);
    } catch (const std::exception& error) {
      job_.bar.wipe();
      complain_of_error(error);
    }
  }

  Status sum_up() {
    job_.bar.wipe();
    print_now(text() + '\n');
    return failed_ > 0 ? Status::BadFile : Status::Ok;
  }

 private:
  [[nodiscard]] std::string text() const {
    return fmt::format("{} made, {} up to date, {} failed", made_, kept_, failed_);
  }

  Copying& job_;
  std::size_t made_ = 0;
  std::size_t kept_ = 0;
  std::size_t failed_ = 0;
};

Status prepare_tree(Copying& job, const fs::path& from, const fs::path& to) {
  Tally tally(job);
  const auto on_file = [&](const Copy& copy) {
    tally.add(copy, [&](const std::exception& error) { complain_of(error, copy.source.string()); });
  };
  prepare_folder(from, to, job.copy, {job.jobs, on_file}, job.options, job.interrupts.stop());
  return tally.sum_up();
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
  const auto naming = in_folder ? detail::Naming::Derived : detail::Naming::Outright;
  const Copy copy =
      detail::prepare_file(source, path, job.copy, naming, job.options, job.interrupts.stop());
  job.bar.wipe();
  if (!copy.made) print_now("up to date\n");
  return Status::Ok;
}

Status cut_file(const CopyRequest& request, const Files& files) {
  Copying job(request);
  sweep_beside(files.at(1));
  cut(source_of(files.at(0)), files.at(1), job.start, job.stop, job.copy, job.options,
      job.interrupts.stop());
  return Status::Ok;
}

Status cut_by_table(const CopyRequest& request) {
  const std::vector<CutRow> rows = read_cut_table(request.table);
  std::vector<Clip> clips;
  std::vector<fs::path> paths;
  for (const CutRow& row : rows) {
    // A row that could not be read fails as a cut, and its source is still kept safe.
    clips.push_back({Source::parse(row.source), row.fault.empty() ? row.start : NAN, row.stop});
    paths.emplace_back(row.path);
  }
  Copying job(request);
  Tally tally(job);
  const auto name_of = [&](std::size_t row) { return fmt::format("row {}", rows[row].number); };
  const auto on_row = [&](std::size_t row, const Copy& copy) {
    tally.add(copy, [&](const std::exception& error) {
      const std::string& fault = rows[row].fault;
      complain(
          fmt::format("{}, {}: {}", job.table, name_of(row), fault.empty() ? error.what() : fault));
    });
  };
  detail::cut_rows(clips, paths, name_of, job.copy, {job.jobs, on_row}, job.options,
                   job.interrupts.stop());
  return tally.sum_up();
}

Fit parse_fit(std::string_view text) {
  constexpr std::array<std::string_view, 3> kFits{"stretch", "cover", "contain"};
  return static_cast<Fit>(parse_choice(text, kFits));
}

FlagGroup copy_flags(CopyOptions& copy, detail::Purpose purpose) {
  const detail::CopyDefaults defaults = detail::defaults_for(purpose);
  std::string gop = std::to_string(defaults.gop);
  if (purpose == detail::Purpose::Sampling) {
    gop += fmt::format(", or {} with OpenH264", detail::kOpenH264Gop);
  }
  const std::string size = defaults.size ? std::to_string(*defaults.size) : "the source's";
  return {
      "Copy",
      {value_flag("--crop", "T,L,H,W", "Keep this part of the upright picture", copy.crop,
                  parse_crop),
       value_flag(
           "--size", "N|H,W",
           fmt::format("The most pixels on the shorter side (default {}), or both sides", size),
           copy.size, parse_extent),
       value_flag("--fit", "NAME", "With both sides: stretch (default), cover or contain", copy.fit,
                  parse_fit),
       value_flag(
           "--crf", "N",
           fmt::format("From 1 to 51; lower is better and larger (default {})", defaults.crf),
           copy.crf, parse_amount),
       value_flag("--gop", "N",
                  fmt::format("Frames from one keyframe to the next (default {})", gop), copy.gop,
                  parse_count),
       value_flag("--fps", "RATE", "Keep only so many frames a second, each at its own time",
                  copy.fps, parse_amount),
       switch_flag("--constant-rate", "Repeat and drop frames to give exactly --fps",
                   copy.constant_rate),
       value_flag("--tone-map", nullptr, "Map PQ and HLG to SDR even if the encoder holds 10 bits",
                  copy.tone_map, [](std::string_view) { return true; }),
       value_flag("--no-tone-map", nullptr, "Keep PQ and HLG even in 8 bits", copy.tone_map,
                  [](std::string_view) { return false; }),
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
      .operands = "SRC DST",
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
  // People read their times off a player.
  request->options.clock = ClockOrigin::Start;
  const FlagGroup range{
      "Range",
      {value_flag("--start", "TIME",
                  "As 75.5 or 1:15.5, from the first frame unless --clock is file", request->start,
                  parse_time),
       value_flag("--stop", "TIME", "A frame at this time is left out", request->stop, parse_time),
       value_flag("--table", "FILE", "A CSV of cuts, with the columns source, start, stop and path",
                  request->table, std::identity()),
       jobs_flag(request->jobs)}};
  const auto check = [request] {
    if (!request->table.empty() && (request->start || request->stop)) {
      throw std::invalid_argument("--table gives the times, so it takes no --start or --stop");
    }
    check_copying(*request);
  };
  constexpr const char* kFilesHelp = "a video and where the part goes, or else --table";
  const auto run = [request](const Files& files) {
    if (files.size() != (request->table.empty() ? 2 : 0)) {
      throw std::invalid_argument(std::string("cut takes ") + kFilesHelp);
    }
    return files.empty() ? cut_by_table(*request) : cut_file(*request, files);
  };
  return {
      .word = "cut",
      .summary = "Copy parts of videos, exact to the frame and with their sound.",
      .operands = "[SRC DST]",
      .files_help = kFilesHelp,
      .most_files = 2,
      .groups = {range, copy_flags(request->copy, detail::Purpose::Keeping),
                 reading_flags(request->options)},
      .examples = {"talk.mp4 part.mp4 --start 12 --stop 17.5", "talk.mp4 ending.mkv --start 58:30",
                   "--table clips.csv --size 480,832 --fit cover --fps 16 --constant-rate"},
      .check = check,
      .run = run};
}

}  // namespace surereel::cli
