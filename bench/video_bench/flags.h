#pragma once

#include <span>
#include <string_view>

#include "video_bench/command.h"

namespace surereel::bench {

struct Flag {
  const char* name;
  /// What the help calls its value; null if it takes none.
  const char* value;
  const char* help;
  void (*apply)(Command&, std::string_view value);
};

struct FlagGroup {
  const char* title;
  std::span<const Flag> flags;
  /// Whether its flags change the work, and so belong among the recorded settings.
  bool recorded = false;
};

[[nodiscard]] FlagGroup picture_flags();
[[nodiscard]] FlagGroup reading_flags();
[[nodiscard]] FlagGroup pattern_flags();
[[nodiscard]] FlagGroup result_flags();
[[nodiscard]] FlagGroup doctor_flags();
[[nodiscard]] FlagGroup compare_flags();
[[nodiscard]] FlagGroup sheet_flags();

}  // namespace surereel::bench
