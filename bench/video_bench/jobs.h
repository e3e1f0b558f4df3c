#pragma once

#include "video_bench/command.h"
#include "video_bench/status.h"

namespace surereel::bench {

/// Does what the command asks, and prints the result on stdout.
[[nodiscard]] Status run_job(const Command& command);

}  // namespace surereel::bench
