#include "convert/cpu/kernels/dispatch.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cstdlib>

namespace surereel::kernels {
namespace {

using testing::HasSubstr;

const detail::CpuFeatures kCpu{"test", {"ssse3", "avx2"}, {}};

std::vector<Target> targets_with(const Kernels& avx2) {
  return {{"avx512", nullptr, false, {"avx512f"}},
          {"avx2", &avx2, true, {"avx2"}},
          {"ssse3", &kReference, true, {"ssse3"}}};
}

template <int Place>
void spoil_a_byte(const Three<const std::byte*>& in, const Rgb8Matrix& matrix, int width,
                  const Three<std::uint8_t*>& out) {
  kReference.rgb8.row[0][1][0](in, matrix, width, out);
  out[2][Place < 0 ? Place : width - 1 + Place] ^= 1;
}

TEST(Dispatch, TakesTheFirstTargetThatTheCpuHas) {
  const Dispatch chosen = choose(targets_with(kReference), kCpu, "");
  ASSERT_EQ(chosen.families.size(), 5);
  for (const FamilyReport& family : chosen.families) {
    EXPECT_EQ(family.target, "avx2");
    EXPECT_TRUE(family.dropped.empty());
  }
  EXPECT_EQ(chosen.cap_problem, "");
}

TEST(Dispatch, DropsABrokenKernelsTargetForItsFamilyAlone) {
  // A wrong last pixel, a write past the end, and a write before the start.
  for (const auto fault : {spoil_a_byte<0>, spoil_a_byte<1>, spoil_a_byte<-1>}) {
    Kernels broken = kReference;
    broken.rgb8.row[0][1][0] = fault;
    const Dispatch chosen = choose(targets_with(broken), kCpu, "");
    EXPECT_EQ(chosen.kernels.rgb8.row[0][1][0], kReference.rgb8.row[0][1][0]);
    const FamilyReport& family = chosen.families[0];
    EXPECT_EQ(family.target, "ssse3");
    ASSERT_EQ(family.dropped.size(), 1);
    EXPECT_EQ(family.dropped[0].target, "avx2");
    EXPECT_EQ(family.dropped[0].cause, DropCause::Failed);
    EXPECT_THAT(family.dropped[0].reason, HasSubstr("rgb8/420_planar"));
    EXPECT_EQ(chosen.families[1].target, "avx2");
  }
}

TEST(Dispatch, DropsATargetThatHighwayAndCpuinfoDisagreeAbout) {
  const detail::CpuFeatures other{"test", {"ssse3", "avx512f"}, {}};
  const FamilyReport family = choose(targets_with(kReference), other, "").families[0];
  EXPECT_EQ(family.target, "ssse3");
  ASSERT_EQ(family.dropped.size(), 2);
  EXPECT_EQ(family.dropped[0].reason, "cpuinfo finds it, but Highway does not");
  EXPECT_EQ(family.dropped[1].reason, "Highway finds it, but cpuinfo does not");
  EXPECT_EQ(family.dropped[1].cause, DropCause::Disputed);
}

TEST(Dispatch, TrustsHighwayWhenCpuinfoHasNoAnswer) {
  const detail::CpuFeatures unknown{"", {}, "cpuinfo failed"};
  EXPECT_EQ(choose(targets_with(kReference), unknown, "").families[0].target, "avx2");
}

TEST(Dispatch, ObeysTheCap) {
  for (const auto& [cap, target] : {std::pair{"avx512", "avx2"}, std::pair{"AVX2", "avx2"},
                                    std::pair{"sse4", "ssse3"}, std::pair{"scalar", "scalar"}}) {
    EXPECT_EQ(choose(targets_with(kReference), kCpu, cap).families[2].target, target) << cap;
  }
  const FamilyReport capped = choose(targets_with(kReference), kCpu, "ssse3").families[0];
  ASSERT_EQ(capped.dropped.size(), 1);
  EXPECT_EQ(capped.dropped[0].cause, DropCause::Capped);
}

TEST(Dispatch, ReportsAMisspeltCap) {
  const Dispatch chosen = choose(targets_with(kReference), kCpu, "avx");
  EXPECT_THAT(chosen.cap_problem, HasSubstr("SUREREEL_MAX_ISA=avx was ignored"));
  EXPECT_EQ(chosen.families[0].target, "avx2");
}

TEST(Dispatch, ThisCpusBestTargetPassesTheCheck) {
  const std::vector<Target> targets = compiled_targets();
  const auto best = std::ranges::find_if(targets, &Target::supported);
  const detail::CpuFeatures unknown{"", {}, "not asked"};
  for (const FamilyReport& family : choose(targets, unknown, "").families) {
    EXPECT_EQ(family.target, best == targets.end() ? "scalar" : best->name) << family.family;
  }
}

TEST(DispatchDeathTest, ReadsTheCapFromTheEnvironment) {
  // The child must be the first to ask, and no other test here calls dispatch().
  const auto capped = [] {
    setenv("SUREREEL_MAX_ISA", "scalar", 1);
    std::_Exit(dispatch().kernels.tone.row == kReference.tone.row ? 0 : 1);
  };
  EXPECT_EXIT(capped(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace surereel::kernels
