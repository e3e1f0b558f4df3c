#pragma once

#include <functional>
#include <string>
#include <vector>

#include "surereel/options.h"
#include "video_bench/pass.h"

namespace surereel::bench {

struct ChildResult {
  Pass pass;
  std::vector<std::string> warnings;
};

using ChildWork = std::function<Pass(Progress&, const WarningHandler&)>;

/// Does the work in a forked process, under a progress bar, and throws Failure if it fails.
/// Every child starts from the same small parent, so their peaks of memory can be compared, and
/// none gains from another's pools. A child dies with its parent, so Ctrl-C never waits for it.
[[nodiscard]] ChildResult run_in_child(const std::string& label, const ChildWork& work);

}  // namespace surereel::bench
