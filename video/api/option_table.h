#pragma once

// Every option's name, for the front ends that fill in the public structs from words. Each front
// end has one way to read each type of field, so a new option needs only its row.

#include <cstdint>
#include <functional>
#include <string_view>
#include <variant>
#include <vector>

#include "surereel/options.h"

namespace surereel::detail {

/// An enum field. Its words are in the enum's order, and the first is the default.
struct OptionChoice {
  template <class Enum>
  OptionChoice(Enum& field, std::vector<std::string_view> all)
      : words(std::move(all)), choose([&field](int place) { field = static_cast<Enum>(place); }) {}

  std::vector<std::string_view> words;
  std::function<void(int)> choose;
};

using ReaderField =
    std::variant<OptionChoice, bool*, std::optional<bool>*, int*, std::int64_t*,
                 std::optional<int>*, std::optional<Seconds>*, std::string*,
                 std::optional<std::filesystem::path>*, std::map<std::string, std::string>*,
                 std::optional<Crop>*, Extent*, std::vector<float>*, StorageOptions*>;

struct ReaderOption {
  /// As in Python.
  std::string_view name;
  ReaderField field;
  /// For a switch, what giving it does. A choice has its words instead.
  std::string_view help{};
  /// The smallest integer that a command line accepts.
  int least = 0;
};

[[nodiscard]] std::vector<std::string_view> dtype_words();

// The rows point into the struct that is given.
[[nodiscard]] std::vector<ReaderOption> reading_option_table(Options& options);
[[nodiscard]] std::vector<ReaderOption> picture_option_table(PictureOptions& picture);

}  // namespace surereel::detail
