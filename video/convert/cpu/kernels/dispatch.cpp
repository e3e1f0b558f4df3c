#include "convert/cpu/kernels/dispatch.h"

#include <algorithm>
#include <cstdlib>
#include <optional>

#include "base/once.h"
#include "convert/cpu/kernels/exercises.h"

namespace surereel::kernels {
namespace {

struct Family {
  std::string_view name;
  void (*adopt)(Kernels& to, const Kernels& from);
};

template <auto Member>
void adopt(Kernels& to, const Kernels& from) {
  to.*Member = from.*Member;
}

constexpr std::array<Family, 5> kFamilies{{{"rgb8", adopt<&Kernels::rgb8>},
                                           {"resize", adopt<&Kernels::resize>},
                                           {"move", adopt<&Kernels::move>},
                                           {"store", adopt<&Kernels::store>},
                                           {"tone", adopt<&Kernels::tone>}}};

struct Level {
  std::string_view name;
  int rank;
};
constexpr std::array<Level, 6> kLevels{
    {{"scalar", 0}, {"ssse3", 1}, {"sse4", 1}, {"neon", 1}, {"avx2", 2}, {"avx512", 3}}};

std::optional<int> rank_of(std::string_view name) {
  const auto same_letter = [](char ours, char theirs) {
    return ours == (theirs >= 'A' && theirs <= 'Z' ? theirs - 'A' + 'a' : theirs);
  };
  for (const Level& level : kLevels) {
    if (std::ranges::equal(level.name, name, same_letter)) return level.rank;
  }
  return std::nullopt;
}

/// Reaches the unrolled loops, the overlapping last vector and the odd last pixel on every target.
constexpr Area kCheckedArea{.width = 4 * 64 + 7, .height = 5};

std::optional<std::string> first_failure(std::string_view family, const Kernels& kernels) {
  for (const Exercise& exercise : exercises()) {
    if (exercise.family() != family) continue;
    Workspace workspace(/*seed=*/1);
    if (!matches_reference(exercise.prepare(workspace, kCheckedArea), workspace, kernels)) {
      return std::string(exercise.name) +
             " differs from the scalar reference or writes outside its buffer";
    }
  }
  return std::nullopt;
}

Dispatch choose_for_process() {
  const char* max_isa = std::getenv("SUREREEL_MAX_ISA");
  return choose(compiled_targets(), detail::cpu_features(), max_isa != nullptr ? max_isa : "");
}

}  // namespace

Dispatch choose(std::span<const Target> targets, const detail::CpuFeatures& cpu,
                std::string_view max_isa) {
  Dispatch result{.kernels = kReference, .families = {}, .cap_problem = {}};
  const std::optional<int> cap = rank_of(max_isa);
  if (!cap && !max_isa.empty()) {
    result.cap_problem = "SUREREEL_MAX_ISA=" + std::string(max_isa) +
                         " was ignored; use scalar, ssse3, sse4, avx2, avx512 or neon";
  }
  for (const Family& family : kFamilies) {
    FamilyReport report{std::string(family.name), "scalar", {}};
    for (const Target& target : targets) {
      const auto drop = [&](DropCause cause, std::string reason) {
        report.dropped.push_back({std::string(target.name), cause, std::move(reason)});
      };
      const auto has = [&](std::string_view flag) { return cpu.has(flag); };
      if (cpu.known() && std::ranges::all_of(target.cpu_flags, has) != target.supported) {
        drop(DropCause::Disputed, target.supported ? "Highway finds it, but cpuinfo does not"
                                                   : "cpuinfo finds it, but Highway does not");
      } else if (!target.supported) {
        continue;
      } else if (cap && rank_of(target.name) > cap) {
        drop(DropCause::Capped, "SUREREEL_MAX_ISA is " + std::string(max_isa));
      } else if (auto failure = first_failure(family.name, *target.kernels)) {
        drop(DropCause::Failed, std::move(*failure));
      } else {
        family.adopt(result.kernels, *target.kernels);
        report.target = target.name;
        break;
      }
    }
    result.families.push_back(std::move(report));
  }
  return result;
}

const Dispatch& dispatch() { return detail::once<choose_for_process>(); }

}  // namespace surereel::kernels
