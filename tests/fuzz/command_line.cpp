// The programs' command lines: any words give a command or std::invalid_argument.
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

#include "cli/commands.h"
#include "video_bench/commands.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::vector<std::string> words(1);
  for (const std::uint8_t letter : std::span(data, size)) {
    if (letter == '\0' || letter == '\n') {
      words.emplace_back();
    } else {
      words.back() += static_cast<char>(letter);
    }
  }
  for (const auto make : {surereel::bench::video_bench_program, surereel::cli::surereel_program}) {
    try {
      (void)surereel::cli::parse_command_line(make(), words);
    } catch (const std::invalid_argument&) {
    }
  }
  return 0;
}
