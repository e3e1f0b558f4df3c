#include "cli/flag_values.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <climits>
#include <cmath>
#include <optional>
#include <stdexcept>

#include "av/ffmpeg.h"

namespace surereel::cli {
namespace {

template <class Number>
std::optional<Number> whole_text_as(std::string_view text) {
  Number value{};
  const auto [stop, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || stop != text.data() + text.size() || !std::isfinite(value))
    return std::nullopt;
  return value;
}

/// Empty if any item is not a number.
template <class Number>
std::vector<Number> list_of(std::string_view text) {
  std::vector<Number> numbers;
  for (;;) {
    const std::size_t comma = text.find(',');
    const std::optional<Number> number = whole_text_as<Number>(text.substr(0, comma));
    if (!number) return {};
    numbers.push_back(*number);
    if (comma == std::string_view::npos) return numbers;
    text.remove_prefix(comma + 1);
    if (text.starts_with(' ')) text.remove_prefix(1);
  }
}

}  // namespace

void throw_expected(const std::string& expected, std::string_view text) {
  throw std::invalid_argument(fmt::format("expected {}, not \"{}\"", expected, text));
}

std::int64_t parse_integer(std::string_view text, std::int64_t least, std::int64_t most) {
  const auto value = whole_text_as<std::int64_t>(text);
  if (!value || *value < least || *value > most) {
    throw_expected(fmt::format("a whole number from {} to {}", least, most), text);
  }
  return *value;
}

int parse_count(std::string_view text) { return static_cast<int>(parse_integer(text, 1, INT_MAX)); }

double parse_amount(std::string_view text) {
  const auto value = whole_text_as<double>(text);
  if (!value || *value < 0) throw_expected("a number that is not negative, such as 0.5", text);
  return *value;
}

double parse_time(std::string_view text) {
  if (const auto seconds = whole_text_as<double>(text)) return *seconds;
  std::int64_t microseconds = 0;
  if (av_parse_time(&microseconds, std::string(text).c_str(), 1) < 0) {
    throw_expected("a time such as 75.5 or 1:15.5", text);
  }
  return static_cast<double>(microseconds) / 1e6;
}

std::pair<std::string, std::string> parse_setting(std::string_view text) {
  const std::size_t equals = text.find('=');
  // The text is not quoted, since it may be a secret.
  if (equals == 0 || equals == std::string_view::npos)
    throw std::invalid_argument("expected KEY=VALUE");
  return {std::string(text.substr(0, equals)), std::string(text.substr(equals + 1))};
}

std::vector<float> parse_floats(std::string_view text) {
  std::vector<float> numbers = list_of<float>(text);
  if (numbers.empty()) throw_expected("numbers such as 0.485,0.456,0.406", text);
  return numbers;
}

Extent parse_extent(std::string_view text) {
  // "1280x720" is refused: people write it width first, and torch's order is height first.
  const std::vector<int> sides = list_of<int>(text);
  if (sides.size() == 1) return sides[0];
  if (sides.size() != 2) throw_expected("one side, or HEIGHT,WIDTH", text);
  return Size{sides[0], sides[1]};
}

Crop parse_crop(std::string_view text) {
  const std::vector<int> numbers = list_of<int>(text);
  if (numbers.size() != 4) throw_expected("TOP,LEFT,HEIGHT,WIDTH", text);
  return {numbers[0], numbers[1], numbers[2], numbers[3]};
}

int parse_choice(std::string_view text, std::span<const std::string_view> choices) {
  const auto found = std::ranges::find(choices, text);
  if (found == choices.end())
    throw_expected(fmt::format("one of {}", fmt::join(choices, ", ")), text);
  return static_cast<int>(found - choices.begin());
}

}  // namespace surereel::cli
