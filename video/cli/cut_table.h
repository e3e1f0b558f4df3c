#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace surereel::cli {

struct CutRow {
  /// As a spreadsheet numbers it.
  std::size_t number = 0;
  std::string source{};
  std::optional<double> start{};
  std::optional<double> stop{};
  std::string path{};
  /// Why it cannot be cut, if it cannot.
  std::string fault{};
};

/// A CSV with the columns source, start, stop and path, as a person or a spreadsheet saves it.
/// Throws std::invalid_argument if no row could be trusted.
[[nodiscard]] std::vector<CutRow> parse_cut_table(std::string_view text);
/// Likewise, and throws ReadError. "-" is standard input.
[[nodiscard]] std::vector<CutRow> read_cut_table(const std::string& path);

}  // namespace surereel::cli
