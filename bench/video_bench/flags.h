#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "video_bench/command.h"

namespace surereel::bench {

struct Flag {
  std::string name;
  /// What the help calls its value; null if it takes none.
  const char* value;
  std::string help;
  std::function<void(Command&, std::string_view value)> apply;
};

struct FlagGroup {
  const char* title;
  std::vector<Flag> flags;
  /// Whether its flags change the work, and so belong among the recorded settings.
  bool recorded = false;
};

// These two write to `options`, which must hold the defaults.
[[nodiscard]] FlagGroup picture_flags(Options& options);
[[nodiscard]] FlagGroup reading_flags(Options& options);

[[nodiscard]] FlagGroup pattern_flags();
[[nodiscard]] FlagGroup result_flags();
[[nodiscard]] FlagGroup doctor_flags();
[[nodiscard]] FlagGroup compare_flags();
[[nodiscard]] FlagGroup sheet_flags();

}  // namespace surereel::bench
