#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "surereel/options.h"

namespace surereel::bench {

enum class Pattern { Stream, Sample, Random, Reverse };

inline constexpr std::array<std::string_view, 4> kPatternNames{"stream", "sample", "random",
                                                               "reverse"};

[[nodiscard]] constexpr std::string_view name_of(Pattern pattern) {
  return kPatternNames.at(static_cast<std::size_t>(pattern));
}

/// What is to be measured.
struct Plan {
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
};

}  // namespace surereel::bench
