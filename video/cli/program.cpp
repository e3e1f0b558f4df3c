#include "cli/program.h"

#include <fmt/core.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "surereel/probe.h"

namespace surereel::cli {
namespace {

std::string footer_for(const Program& program) {
  const bool has_default = program.commands.front().word.empty();
  std::string text = has_default ? "Other commands" : "Commands";
  text += ", each with its own --help:\n";
  for (const Command& command : program.commands) {
    if (command.word.empty()) continue;
    text += fmt::format("  {} {:10}{}\n", program.name, command.word, command.summary);
  }
  return text +
         "\nExit status: 1 for a bad file, 2 for a bad command line, 3 for a refused FFmpeg.";
}

void add_flag(CLI::App& app, const FlagGroup& group, const Flag& flag) {
  const auto apply = [&group, &flag](const std::string& value) {
    try {
      flag.apply(value);
    } catch (const std::invalid_argument& error) {
      throw std::invalid_argument(flag.name + ": " + error.what());
    }
    if (group.on_given) group.on_given(flag, value);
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

Job printing(const std::string& text) {
  return [text] {
    print_now(text);
    return Status::Ok;
  };
}

/// CLI11 does not know of them: see `files_among`.
std::string with_operands(std::string help, std::string_view operands) {
  if (operands.empty()) return help;
  return help.insert(help.find('\n', help.find("Usage: ")), fmt::format(" {}", operands));
}

/// Not by CLI11's subcommands, which would take a later file named "sheet" for one.
const Command* command_among(const Program& program, std::span<const std::string> arguments) {
  const auto with_word = [&](const std::string& word) -> const Command* {
    const auto found = std::ranges::find(program.commands, word, &Command::word);
    return found == program.commands.end() ? nullptr : &*found;
  };
  const Command* named = arguments.empty() ? nullptr : with_word(arguments.front());
  return named != nullptr ? named : with_word("");
}

Job answer_without_command(const Program& program, std::span<const std::string> arguments) {
  if (arguments.empty()) throw std::invalid_argument("name a command");
  const std::string& word = arguments.front();
  if (word == "--version") return printing(program.name + std::string(" " SUREREEL_VERSION "\n"));
  if (word != "--help" && word != "-h") throw std::invalid_argument("there is no command " + word);
  return printing(fmt::format("{}\n\nUsage: {} COMMAND [OPTIONS]\n\n{}\n", program.summary,
                              program.name, footer_for(program)));
}

}  // namespace

Job parse_command_line(const Program& program, std::span<const std::string> arguments) {
  const Command* const command = command_among(program, arguments);
  if (command == nullptr) return answer_without_command(program, arguments);
  const bool named = !command->word.empty();
  CLI::App app(fmt::format("{}\nIt takes {}.\n", command->summary, command->files_help),
               named ? fmt::format("{} {}", program.name, command->word) : program.name);
  if (named) {
    arguments = arguments.subspan(1);
    std::string examples = "Examples:";
    for (const char* example : command->examples) {
      examples += fmt::format("\n  {} {} {}", program.name, command->word, example);
    }
    if (!command->examples.empty()) app.footer(examples);
  } else {
    app.set_version_flag("--version", program.name + std::string(" " SUREREEL_VERSION "\n"));
    app.footer(footer_for(program));
  }
  app.allow_extras();
  for (const FlagGroup& group : command->groups) {
    for (const Flag& flag : group.flags) add_flag(app, group, flag);
  }

  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
  } catch (const CLI::CallForHelp&) {
    return printing(with_operands(app.help(), command->operands));
  } catch (const CLI::CallForVersion& version) {
    return printing(version.what());
  } catch (const CLI::Error& error) {
    throw std::invalid_argument(error.what());
  }
  const Files files = files_among(app.remaining());
  if (files.size() < command->least_files || files.size() > command->most_files) {
    throw std::invalid_argument(command->word + " takes " + command->files_help);
  }
  if (command->check) command->check();
  return [command, files] { return command->run(files); };
}

int run_program(const Program& program, std::span<const std::string> arguments) {
  set_program_name(program.name);
  try {
    set_ffmpeg_log_level("quiet");
    return static_cast<int>(parse_command_line(program, arguments)());
  } catch (const std::exception& error) {
    const Status status = status_of(error);
    complain(error.what() + std::string(status == Status::BadCommand ? " (see --help)" : ""));
    return static_cast<int>(status);
  }
}

}  // namespace surereel::cli
