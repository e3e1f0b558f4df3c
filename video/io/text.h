#pragma once

#include <algorithm>
#include <charconv>
#include <optional>
#include <string_view>

// What the parsers of headers, playlists and settings files share.
namespace surereel::detail {

[[nodiscard]] inline std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t\r\n") + 1);
}

[[nodiscard]] inline std::string_view without_byte_order_mark(std::string_view text) {
  return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

[[nodiscard]] inline bool has_control_character(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char each) { return each < ' ' || each == 0x7F; });
}

/// Removes and returns the text up to any of the separators, and removes that too.
inline std::string_view take_until(std::string_view& text, std::string_view separators) {
  const std::string_view piece = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(std::min(piece.size() + 1, text.size()));
  return piece;
}

/// The number that the text starts with, unless it is negative.
template <class Number>
[[nodiscard]] std::optional<Number> leading_number(std::string_view text) {
  text = trimmed(text);
  Number number{};
  const bool parsed =
      std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc();
  return parsed && !text.starts_with('-') ? std::optional(number) : std::nullopt;
}

}  // namespace surereel::detail
