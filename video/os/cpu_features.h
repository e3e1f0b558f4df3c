#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace surereel::detail {

/// The CPU as cpuinfo sees it.
struct CpuFeatures {
  std::string name;
  /// The vector extensions that both the CPU and the system support, as cpuinfo spells them:
  /// "ssse3", "sse4_1", "sse4_2", "avx2", "fma3", "f16c", "avx512bw", "neon", "sve" and so on.
  std::vector<std::string> flags;
  /// Why cpuinfo gave no answer. An absent flag then says nothing about the CPU.
  std::string failure;

  [[nodiscard]] bool known() const noexcept { return failure.empty(); }
  [[nodiscard]] bool has(std::string_view flag) const;
};

/// Read at first use.
[[nodiscard]] const CpuFeatures& cpu_features();

}  // namespace surereel::detail
