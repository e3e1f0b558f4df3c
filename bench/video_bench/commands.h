#pragma once

#include "cli/program.h"

namespace surereel::bench {

[[nodiscard]] cli::Program video_bench_program();

}  // namespace surereel::bench
