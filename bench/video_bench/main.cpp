#include <string>
#include <vector>

#include "surereel/probe.h"
#include "video_bench/jobs.h"

int main(int count, char** arguments) {
  using namespace surereel::bench;
  try {
    surereel::set_ffmpeg_log_level("quiet");
    const std::vector<std::string> words(arguments + 1, arguments + count);
    return static_cast<int>(run_job(parse_command_line(words)));
  } catch (const std::exception& error) {
    const Status status = status_of(error);
    complain(error.what() + std::string(status == Status::BadCommand ? " (see --help)" : ""));
    return static_cast<int>(status);
  }
}
