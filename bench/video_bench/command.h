#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "surereel/options.h"

namespace surereel::bench {

enum class Job { Help, Measure, Doctor, Compare, Sheet };
enum class Pattern { Stream, Sample, Random, Reverse };

inline constexpr std::array<std::string_view, 4> kPatternNames{"stream", "sample", "random",
                                                               "reverse"};

[[nodiscard]] constexpr std::string_view name_of(Pattern pattern) {
  return kPatternNames.at(static_cast<std::size_t>(pattern));
}

/// What a command line asks for.
struct Command {
  Job job = Job::Measure;
  std::string help;
  std::vector<std::string> files;
  bool json = false;
  Options options;
  /// How many to deliver. The default depends on the pattern.
  std::optional<std::int64_t> frames;
  /// The flags that change the work, as typed.
  std::map<std::string, std::string> settings;

  Pattern pattern = Pattern::Stream;
  std::optional<int> rounds;
  double tolerance = 0;
  std::uint32_t seed = 0;
  bool verify = false;

  /// The least change in speed that `compare` believes, in percent.
  double threshold = 5;

  std::string output;
  std::optional<int> columns;
  std::optional<int> tile_size;
};

/// Takes the arguments after the program's name. It touches no file and prints nothing, and throws
/// std::invalid_argument for a bad command line.
[[nodiscard]] Command parse_command_line(std::span<const std::string> arguments);

}  // namespace surereel::bench
