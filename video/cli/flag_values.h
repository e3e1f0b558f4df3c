#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "surereel/picture.h"

// Each parser throws std::invalid_argument, saying what it expected.
namespace surereel::cli {

[[noreturn]] void throw_expected(const std::string& expected, std::string_view text);

[[nodiscard]] std::int64_t parse_integer(std::string_view text, std::int64_t least,
                                         std::int64_t most);
/// A positive int.
[[nodiscard]] int parse_count(std::string_view text);
/// A finite number that is not negative.
[[nodiscard]] double parse_amount(std::string_view text);
/// Seconds, as "75.5" or "1:15.5".
[[nodiscard]] double parse_time(std::string_view text);
/// "KEY=VALUE".
[[nodiscard]] std::pair<std::string, std::string> parse_setting(std::string_view text);
/// "0.485,0.456,0.406".
[[nodiscard]] std::vector<float> parse_floats(std::string_view text);
/// "256", or a height and a width, as in "224,320".
[[nodiscard]] Extent parse_extent(std::string_view text);
/// "top,left,height,width".
[[nodiscard]] Crop parse_crop(std::string_view text);
/// The place of a word among the choices.
[[nodiscard]] int parse_choice(std::string_view text, std::span<const std::string_view> choices);

}  // namespace surereel::cli
