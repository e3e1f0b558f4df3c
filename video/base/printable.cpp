#include "base/printable.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

namespace surereel::detail {
namespace {

constexpr std::array<std::pair<char32_t, char32_t>, 7> kEscaped = {{
    {0x00, 0x1F},
    {0x7F, 0x9F},
    {0x200E, 0x200F},  // direction marks
    {0x2028, 0x202E},  // line breaks and direction overrides
    {0x2066, 0x2069},  // direction isolates
    {0xD800, 0xDFFF},  // surrogates
    {0x110000, 0x1FFFFF},
}};

/// The bytes of the first character, or 0 if it must be escaped.
std::size_t printable_prefix(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  const auto ones = static_cast<std::size_t>(std::countl_one(lead));
  const std::size_t length = std::max<std::size_t>(ones, 1);
  if (ones == 1 || ones > 4 || length > text.size()) return 0;

  char32_t code = lead & (0x7FU >> ones);
  for (const char next : text.substr(1, length - 1)) {
    const auto byte = static_cast<unsigned char>(next);
    if (std::countl_one(byte) != 1) return 0;
    code = code << 6U | (byte & 0x3FU);
  }
  constexpr std::array<char32_t, 5> kLeastOfLength = {0, 0, 0x80, 0x800, 0x10000};
  if (code < kLeastOfLength[length]) return 0;
  const auto holds = [code](const auto& range) {
    return range.first <= code && code <= range.second;
  };
  return std::any_of(kEscaped.begin(), kEscaped.end(), holds) ? 0 : length;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const std::size_t length = printable_prefix(text);
    shown += length > 0 ? std::string(text.substr(0, length))
                        : fmt::format("\\x{:02x}", static_cast<unsigned char>(text.front()));
    text.remove_prefix(std::max<std::size_t>(length, 1));
  }
  return shown;
}

}  // namespace surereel::detail
