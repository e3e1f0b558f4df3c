#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "cli/flags.h"
#include "cli/status.h"

namespace surereel::cli {

using Files = std::vector<std::string>;

/// One thing that a program does. Its functions own what its flags write to.
struct Command {
  /// The first argument, which picks it. With none, it is picked when no other is.
  std::string word{};
  const char* summary;
  /// For the line of usage, such as "SRC DST".
  const char* operands = "";
  const char* files_help;
  std::size_t least_files = 0;
  std::size_t most_files = 0;
  std::vector<FlagGroup> groups{};
  /// The arguments after the word.
  std::vector<const char*> examples{};
  /// Throws std::invalid_argument for flags that do not go together.
  std::function<void()> check{};
  std::function<Status(const Files&)> run;
};

struct Program {
  const char* name;
  const char* summary;
  std::vector<Command> commands;
};

using Job = std::function<Status()>;

/// Takes the arguments after the program's name. It touches no file and prints nothing, and throws
/// std::invalid_argument for a bad command line. The program must outlive the job.
[[nodiscard]] Job parse_command_line(const Program& program,
                                     std::span<const std::string> arguments);

/// Gives the exit status. It takes the process for its own: FFmpeg's log, and the signals.
[[nodiscard]] int run_program(const Program& program, std::span<const std::string> arguments);

}  // namespace surereel::cli
