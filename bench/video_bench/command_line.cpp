#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "base/limits.h"
#include "convert/cpu/converter.h"
#include "video_bench/command.h"
#include "video_bench/flags.h"

namespace surereel::bench {
namespace {

struct Usage {
  Job job;
  /// The first argument, which picks the job.
  std::string word;
  const char* summary;
  const char* files_help;
  std::size_t least_files;
  std::size_t most_files;
  std::vector<FlagGroup> groups;
};

std::vector<Usage> usages(Options& options) {
  return {
      {Job::Measure,
       "",
       "Measure surereel on your videos, beside a bare decode.",
       "paths, URLs, or - for standard input; with none, it makes a sample clip",
       0,
       SIZE_MAX,
       {pattern_flags(), result_flags(), picture_flags(options), reading_flags(options)}},
      {Job::Doctor,
       "doctor",
       "Report on FFmpeg, the CPU and the kernels.",
       "no files",
       0,
       0,
       {doctor_flags()}},
      {Job::Compare,
       "compare",
       "Show what changed between two --json results.",
       "two files: the earlier results, then the later",
       2,
       2,
       {compare_flags()}},
      {Job::Sheet,
       "sheet",
       "Write a contact sheet with times.",
       "one video",
       1,
       1,
       {sheet_flags(), picture_flags(options), reading_flags(options)}},
  };
}

std::string footer(const std::vector<Usage>& all) {
  std::string text = "Other commands, each with its own --help:\n";
  for (const Usage& usage : all) {
    if (usage.word.empty()) continue;
    text += "  video-bench " + usage.word + std::string(16 - usage.word.size(), ' ') +
            usage.summary + '\n';
  }
  return text +
         "\nExit status: 1 for a bad file, 2 for a bad command line, 3 for a refused FFmpeg.";
}

void add_flag(CLI::App& app, const FlagGroup& group, const Flag& flag, Command& command) {
  const auto apply = [&command, flag, recorded = group.recorded](const std::string& value) {
    if (recorded) command.settings[flag.name.substr(2)] = value;
    try {
      flag.apply(command, value);
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(flag.name + ": " + error.what());
    }
  };
  CLI::Option* const option = flag.value == nullptr
                                  ? app.add_flag(flag.name)->disable_flag_override()
                                  : app.add_option(flag.name)->type_name(flag.value)->take_all();
  option->description(flag.help)->group(group.title)->each(apply);
}

/// Not a positional option of CLI11's, which would read a file named "[a,b]" as a list.
std::vector<std::string> files_among(std::vector<std::string> leftovers) {
  const auto flag = std::find_if(leftovers.begin(), leftovers.end(), [](const std::string& word) {
    return word.size() > 1 && word[0] == '-';
  });
  if (flag == leftovers.end()) return leftovers;
  if (*flag != "--") throw std::invalid_argument("there is no flag " + *flag);
  leftovers.erase(flag);
  return leftovers;
}

void check_together(const Command& command, const Usage& usage) {
  const auto require = [](bool holds, const std::string& message) {
    if (!holds) throw std::invalid_argument(message);
  };
  if (command.files.size() < usage.least_files || command.files.size() > usage.most_files) {
    throw std::invalid_argument(usage.word + " takes " + usage.files_help);
  }
  require(command.job != Job::Sheet || !command.output.empty(), "sheet needs -o OUT.png");
  require(command.pattern == Pattern::Sample || !command.settings.contains("tolerance"),
          "--tolerance needs --pattern sample");
  require(command.pattern == Pattern::Random || !command.settings.contains("seed"),
          "--seed needs --pattern random");
  detail::validate_shared(command.options);
  detail::validate(command.options.picture);
}

}  // namespace

Command parse_command_line(std::span<const std::string> arguments) {
  Command command;
  // Not CLI11's subcommands, which would take a later file named "sheet" for one.
  const std::vector<Usage> all = usages(command.options);
  const Usage* usage = all.data();
  for (const Usage& other : all) {
    if (!other.word.empty() && !arguments.empty() && arguments[0] == other.word) usage = &other;
  }
  const bool named = !usage->word.empty();
  if (named) arguments = arguments.subspan(1);

  command.job = usage->job;
  CLI::App app(std::string(usage->summary) + "\nIt takes " + usage->files_help + ".\n",
               named ? "video-bench " + usage->word : "video-bench");
  if (!named) {
    app.set_version_flag("--version", "video-bench " SUREREEL_VERSION "\n");
    app.footer(footer(all));
  }
  app.allow_extras();
  for (const FlagGroup& group : usage->groups) {
    for (const Flag& flag : group.flags) add_flag(app, group, flag, command);
  }

  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    return {.job = Job::Help, .help = app.help()};
  } catch (const CLI::CallForVersion& version) {
    return {.job = Job::Help, .help = version.what()};
  } catch (const CLI::Error& error) {
    throw std::invalid_argument(error.what());
  }
  command.files = files_among(app.remaining());
  check_together(command, *usage);
  return command;
}

}  // namespace surereel::bench
