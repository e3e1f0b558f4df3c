#pragma once

#include <string>
#include <string_view>

namespace surereel::detail {

/// Text that a terminal shows and does not obey. Control characters, marks that reorder or break a
/// line, and bytes that are not UTF-8 become escapes such as \x1b.
[[nodiscard]] std::string printable(std::string_view text);

}  // namespace surereel::detail
