#pragma once

#include <string_view>
#include <vector>

#include "convert/cpu/kernels/kernels.h"

namespace surereel::kernels {

/// The kernels for one instruction set.
struct Target {
  std::string_view name;
  const Kernels* kernels = nullptr;
  /// Whether Highway finds that this CPU can run it.
  bool supported = false;
  /// What it needs of the CPU, as cpuinfo spells it.
  std::vector<std::string_view> cpu_flags;
};

/// The vector targets in this build, fastest first.
[[nodiscard]] std::vector<Target> compiled_targets();

}  // namespace surereel::kernels
