#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "convert/cpu/kernels/kernels.h"
#include "convert/cpu/kernels/targets.h"
#include "os/cpu_features.h"

namespace surereel::kernels {

enum class DropCause : std::uint8_t {
  /// SUREREEL_MAX_ISA rules it out.
  Capped,
  /// Highway and cpuinfo differ on whether the CPU has it.
  Disputed,
  /// A kernel differed from the scalar reference, or wrote outside its buffer.
  Failed,
};

struct DroppedTarget {
  std::string target;
  DropCause cause = DropCause::Capped;
  std::string reason;
};

struct FamilyReport {
  std::string family;
  /// "avx512", "avx2", "ssse3", "neon" or "scalar".
  std::string target;
  /// Faster targets that were passed over. One that the CPU plainly lacks is not listed.
  std::vector<DroppedTarget> dropped;
};

struct Dispatch {
  Kernels kernels;
  std::vector<FamilyReport> families;
  /// Set when SUREREEL_MAX_ISA names no instruction set, and so was ignored.
  std::string cap_problem;
};

/// For each family, the first target that is within `max_isa` (empty for no cap), that Highway and
/// cpuinfo both vouch for, and that passes a check against the scalar reference.
[[nodiscard]] Dispatch choose(std::span<const Target> targets, const detail::CpuFeatures& cpu,
                              std::string_view max_isa);

/// The choice for this process, made at first use. It changes none of Highway's settings.
[[nodiscard]] const Dispatch& dispatch();

}  // namespace surereel::kernels
