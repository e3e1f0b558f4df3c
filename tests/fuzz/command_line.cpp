// video-bench's command line: any words give a command or std::invalid_argument.
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "video_bench/command.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::vector<std::string> words(1);
  for (const std::uint8_t letter : std::span(data, size)) {
    if (letter == '\0' || letter == '\n') {
      words.emplace_back();
    } else {
      words.back() += static_cast<char>(letter);
    }
  }
  try {
    (void)surereel::bench::parse_command_line(words);
  } catch (const std::invalid_argument&) {
  }
  return 0;
}
