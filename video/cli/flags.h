#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "cli/flag_values.h"
#include "surereel/options.h"

// A flag writes to the field that it was made for, which must outlive it.
namespace surereel::cli {

inline constexpr const char* kSetting = "KEY=VALUE";

struct Flag {
  std::string name;
  /// What the help calls its value; null if it takes none.
  const char* value;
  std::string help;
  std::function<void(std::string_view value)> apply;

  [[nodiscard]] bool is_setting() const {
    return value != nullptr && std::string_view(value) == kSetting;
  }
};

struct FlagGroup {
  const char* title;
  std::vector<Flag> flags;
  std::function<void(const Flag&, std::string_view value)> on_given{};
};

[[nodiscard]] Flag value_flag(std::string name, const char* value, std::string help, auto& field,
                              auto parse) {
  return {std::move(name), value, std::move(help),
          [&field, parse](std::string_view text) { field = parse(text); }};
}

/// It gives the field the value that it does not have now.
[[nodiscard]] inline Flag switch_flag(std::string name, std::string help, bool& field) {
  return value_flag(std::move(name), nullptr, std::move(help), field,
                    [unusual = !field](std::string_view) { return unusual; });
}

[[nodiscard]] inline Flag settings_flag(std::string name, std::string help,
                                        std::map<std::string, std::string>& field) {
  return {std::move(name), kSetting, std::move(help), [&field](std::string_view text) {
            const auto [key, value] = parse_setting(text);
            field[key] = value;
          }};
}

// `options` must hold the defaults.
[[nodiscard]] FlagGroup picture_flags(Options& options);
[[nodiscard]] FlagGroup reading_flags(Options& options);

}  // namespace surereel::cli
