#include "io/playlist/concat_list.h"

#include "io/text.h"

namespace surereel::detail {

std::vector<std::string> names_in_concat_list(std::string_view text) {
  std::vector<std::string> names;
  while (!text.empty()) {
    std::string_view line = trimmed(take_until(text, "\r\n"));
    if (take_until(line, " \t") != "file") continue;
    std::string& name = names.emplace_back();
    for (line = trimmed(line); !line.empty() && line.front() != ' ' && line.front() != '\t';) {
      const char first = line.front();
      if (first == '\'' || (first == '\\' && line.size() > 1)) line.remove_prefix(1);
      if (first == '\'') {
        name += take_until(line, "'");
      } else {
        name += line.front();
        line.remove_prefix(1);
      }
    }
  }
  return names;
}

}  // namespace surereel::detail
