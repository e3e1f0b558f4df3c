#pragma once

#include <span>
#include <string_view>

#include "convert/cpu/kernels/workspace.h"

namespace surereel::kernels {

/// How much work to make. Only a kernel that works on a whole plane heeds the height.
struct Area {
  int width = 0;
  int height = 0;
};

/// Makes random, valid arguments for one kernel.
struct Exercise {
  /// "family/kernel".
  std::string_view name;
  Call (*prepare)(Workspace& workspace, Area area);

  [[nodiscard]] std::string_view family() const { return name.substr(0, name.find('/')); }
};

/// One for every kernel. The start-up check, the tests and the benchmarks all run this list.
[[nodiscard]] std::span<const Exercise> exercises();

}  // namespace surereel::kernels
