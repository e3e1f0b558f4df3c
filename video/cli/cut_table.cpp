#include "cli/cut_table.h"

#include <csv.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cerrno>
#include <fstream>
#include <regex>
#include <sstream>
#include <stdexcept>

#include "base/finally.h"
#include "cli/flag_values.h"
#include "os/descriptor.h"

namespace surereel::cli {
namespace {

using Cells = std::vector<std::string>;

constexpr std::array<std::string_view, 4> kCutColumns{"source", "start", "stop", "path"};

std::string trimmed(std::string_view text) {
  for (std::size_t before = 0; std::exchange(before, text.size()) != text.size();) {
    // With the no-break space, the zero-width space and the byte-order mark.
    for (const std::string_view blank :
         {" ", "\t", "\r", "\n", "\xC2\xA0", "\xE2\x80\x8B", "\xEF\xBB\xBF"}) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return std::string(text);
}

struct Sheet {
  /// Empty ones too, so that they keep their numbers.
  std::vector<Cells> rows{Cells()};
  bool after_return = false;
  bool open_quote = false;
};

Sheet split_cells(std::string_view text, char delimiter) {
  const auto on_cell = [](void* data, std::size_t size, void* sheet) noexcept {
    static_cast<Sheet*>(sheet)->rows.back().push_back(trimmed({static_cast<char*>(data), size}));
  };
  const auto on_row = [](int ending, void* opaque) noexcept {
    Sheet& sheet = *static_cast<Sheet*>(opaque);
    const bool same_break = sheet.after_return && ending == '\n' && sheet.rows.back().empty();
    if (!same_break) sheet.rows.emplace_back();
    sheet.after_return = ending == '\r';
  };
  csv_parser parser{};
  csv_init(&parser, CSV_REPALL_NL);
  const detail::Finally release([&] { csv_free(&parser); });
  csv_set_delim(&parser, delimiter);
  csv_set_blk_size(&parser, text.size() + 1);
  Sheet sheet;
  if (csv_parse(&parser, text.data(), text.size(), on_cell, on_row, &sheet) != text.size()) {
    throw std::bad_alloc();
  }
  // A stray quote in a name is only text, but one that is never closed has taken the rows after it.
  csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
  sheet.open_quote = csv_fini(&parser, on_cell, on_row, &sheet) != 0;
  return sheet;
}

bool is_named(const std::string& cell, std::string_view name) {
  return std::ranges::equal(cell, name,
                            [](unsigned char a, char b) { return std::tolower(a) == b; });
}

std::vector<std::string_view> columns_missing_from(const Cells& row) {
  std::vector<std::string_view> missing;
  for (const std::string_view name : kCutColumns) {
    const auto has_it = [&](const std::string& cell) { return is_named(cell, name); };
    if (std::ranges::none_of(row, has_it)) missing.push_back(name);
  }
  return missing;
}

/// The delimiter is the one under which some row names the columns. Rows above that are a title.
std::pair<Sheet, std::size_t> find_header(std::string_view text) {
  std::string nearest = "no row names the columns source, start, stop and path";
  std::size_t fewest = kCutColumns.size();
  for (const char delimiter : {',', ';', '\t', '|'}) {
    Sheet sheet = split_cells(text, delimiter);
    for (std::size_t row = 0; row < sheet.rows.size(); ++row) {
      const std::vector<std::string_view> missing = columns_missing_from(sheet.rows[row]);
      if (missing.empty()) return {std::move(sheet), row};
      if (missing.size() >= fewest) continue;
      fewest = missing.size();
      nearest = fmt::format("row {} names no column {}; it needs source, start, stop and path",
                            row + 1, fmt::join(missing, " or "));
    }
  }
  throw std::invalid_argument(nearest);
}

/// Reads times whose fractions follow a point or a comma. "1,250" could be either of two numbers,
/// unless another time in the table shows which mark is which.
class TimeReader {
 public:
  void learn_from(const std::string& text) {
    if (is_grouped(text)) return;
    commas_ = commas_ || text.find(',') != std::string::npos;
  }

  [[nodiscard]] std::optional<double> read(std::string text, std::string_view column) const {
    if (text.empty()) return std::nullopt;
    const std::string given = text;
    if (is_grouped(text) && commas_ != (text.find(',') != std::string::npos)) {
      throw std::invalid_argument(fmt::format(
          R"(its {} "{}" could be thousands or a fraction; write times as 1250 or 1.25)", column,
          text));
    }
    std::ranges::replace(text, ',', '.');
    try {
      return parse_time(text);
    } catch (const std::invalid_argument&) {
      throw std::invalid_argument(
          fmt::format(R"(its {} "{}" is no time such as 75.5 or 1:15.5)", column, given));
    }
  }

 private:
  [[nodiscard]] bool is_grouped(const std::string& text) const {
    return text.size() < 8 && std::regex_match(text, grouped_);
  }

  std::regex grouped_{R"([1-9]\d{0,2}[.,]\d{3})"};
  bool commas_ = false;
};

}  // namespace

std::vector<CutRow> parse_cut_table(std::string_view text) {
  if (text.find('\0') != std::string_view::npos) {
    throw std::invalid_argument("it is UTF-16, a workbook or no text; save it as CSV in UTF-8");
  }
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  auto [sheet, header_row] = find_header(text);
  if (sheet.open_quote) {
    throw std::invalid_argument(
        fmt::format("row {} opens a quote that is never closed", sheet.rows.size()));
  }
  const Cells header = sheet.rows[header_row];
  std::array<std::size_t, kCutColumns.size()> places{};
  for (std::size_t column = 0; column < places.size(); ++column) {
    const auto has_it = [&](const std::string& cell) {
      return is_named(cell, kCutColumns.at(column));
    };
    if (std::ranges::count_if(header, has_it) > 1) {
      throw std::invalid_argument(
          fmt::format("row {} names the column {} twice", header_row + 1, kCutColumns.at(column)));
    }
    places.at(column) = std::ranges::find_if(header, has_it) - header.begin();
  }
  const auto [source, start, stop, path] = places;

  TimeReader times;
  std::vector<CutRow> rows;
  for (std::size_t number = header_row + 2; number <= sheet.rows.size(); ++number) {
    Cells& cells = sheet.rows[number - 1];
    const std::size_t given = cells.size();
    while (!cells.empty() && cells.back().empty()) cells.pop_back();
    // Tables that were joined repeat their header.
    if (cells.empty() || columns_missing_from(cells).empty()) continue;
    CutRow& row = rows.emplace_back(CutRow{.number = number});
    if (cells.size() > header.size() || given <= std::ranges::max(places)) {
      row.fault = fmt::format("it has {} cells, and the header has {}", given, header.size());
    }
    cells.resize(header.size());
    row.source = cells[source];
    // Its cells may have slipped, so that two such rows seem to share a path.
    if (!row.fault.empty()) continue;
    row.path = cells[path];
    if (row.source.empty()) row.fault = "it has no source";
    if (row.path.empty()) row.fault = "it has no path";
    times.learn_from(cells[start]);
    times.learn_from(cells[stop]);
  }
  for (CutRow& row : rows) {
    try {
      if (!row.fault.empty()) continue;
      row.start = times.read(sheet.rows[row.number - 1][start], "start");
      row.stop = times.read(sheet.rows[row.number - 1][stop], "stop");
    } catch (const std::invalid_argument& error) {
      row.fault = error.what();
    }
  }
  return rows;
}

std::vector<CutRow> read_cut_table(const std::string& path) {
  std::ifstream file(path == "-" ? "/dev/stdin" : path, std::ios::binary);
  if (!file) detail::throw_system_error(path, errno);
  std::ostringstream text;
  text << file.rdbuf();
  try {
    return parse_cut_table(text.view());
  } catch (const std::invalid_argument& error) {
    throw std::invalid_argument(path + ": " + error.what());
  }
}

}  // namespace surereel::cli
