#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace surereel::detail {

[[nodiscard]] inline bool starts_as_concat_list(std::string_view head) {
  return head.starts_with("ffconcat version 1.0");
}

/// The files and URLs that an ffconcat list names, with its quotes and escapes undone.
[[nodiscard]] std::vector<std::string> names_in_concat_list(std::string_view text);

}  // namespace surereel::detail
