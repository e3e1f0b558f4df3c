#include "probe/rules.h"

#include <gmock/gmock.h>

#include <set>

#include "probe/trial.h"
#include "probe/verdict.h"

// These builds are simulated from their published numbers. loaded_build_test.cpp meets real ones.
namespace surereel::detail {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::Optional;

LoadedLibrary library(const std::string& name, Version version) {
  return {name, version, version, "/lib/lib" + name + ".so"};
}

BuildFacts build(const char* release, Version avcodec, Version swscale,
                 std::optional<TrialResult> trial = {}) {
  return {release,
          library("avutil", {56, 51, 100}),
          library("avcodec", avcodec),
          library("avformat", {58, 45, 100}),
          library("swscale", swscale),
          library("swresample", {3, 7, 100}),
          trial};
}

BuildFacts ffmpeg_42() { return build("4.2.3", {58, 54, 100}, {5, 5, 100}); }
BuildFacts ffmpeg_43(const char* release, std::optional<TrialResult> trial) {
  return build(release, {58, 91, 100}, {5, 7, 100}, trial);
}

SurveyFacts healthy_survey() {
  SurveyFacts facts;
  facts.decoders = {{"h264", "h264"}, {"av1", "libdav1d"}};
  facts.cpu.flags = {"ssse3"};
  return facts;
}

std::vector<std::string> ids_of(const std::vector<Finding>& findings) {
  std::vector<std::string> ids(findings.size());
  std::transform(findings.begin(), findings.end(), ids.begin(), std::mem_fn(&Finding::id));
  return ids;
}
auto ids(const BuildFacts& facts) { return ids_of(apply_rules(build_rules(), facts)); }
auto ids(const SurveyFacts& facts) { return ids_of(apply_rules(survey_rules(), facts)); }

TEST(Rules, HaveDistinctIdsAReasonAndAFix) {
  std::set<std::string_view> seen;
  const auto check = [&](const auto& rule) {
    EXPECT_TRUE(seen.insert(rule.id).second) << rule.id;
    EXPECT_THAT(rule.reason, Not(IsEmpty())) << rule.id;
    EXPECT_THAT(rule.fix, Not(IsEmpty())) << rule.id;
  };
  for (const auto& rule : build_rules()) check(rule);
  for (const auto& rule : survey_rules()) {
    check(rule);
    EXPECT_NE(rule.severity, Severity::Refuse) << "the gate never sees " << rule.id;
    EXPECT_EQ(rule.workaround, nullptr) << "the gate never sees " << rule.id;
  }
}

TEST(Rules, FindNothingInAHealthyBuild) {
  EXPECT_THAT(ids(ffmpeg_42()), IsEmpty());
  EXPECT_THAT(ids(healthy_survey()), IsEmpty());
}

TEST(Rules, RefuseASimulated430ThatCrashesNamingPathReasonAndFix) {
  EXPECT_THAT(judge(ffmpeg_43("4.3", TrialResult::Crashed)).warning,
              Optional(AllOf(HasSubstr("/lib/libswscale.so"), HasSubstr("SSSE3"),
                             HasSubstr("4.3.2 or newer"), HasSubstr("[swscale-ssse3-crash]"))));
}

TEST(Rules, LetTheTrialOverruleTheVersion) {
  EXPECT_FALSE(judge(ffmpeg_43("4.3.1-patched", TrialResult::Passed)).warning);
  EXPECT_FALSE(judge(ffmpeg_43("9c33b2f", TrialResult::Passed)).warning);
  EXPECT_TRUE(judge(ffmpeg_43("4.3.2", TrialResult::Crashed)).warning);
}

TEST(Rules, WithoutATrialOnlyTheVersionClearsASuspect) {
  for (const char* release : {"4.3.2", "n4.3.2", "4.3.6-0+deb11u1", "4.3.10"}) {
    EXPECT_FALSE(judge(ffmpeg_43(release, TrialResult::CouldNotRun)).warning) << release;
  }
  for (const char* release :
       {"4.3", "4.3.1", "4.3.", "9c33b2f", "N-98341-g1", "4.4-dev", "4", ""}) {
    EXPECT_THAT(judge(ffmpeg_43(release, TrialResult::CouldNotRun)).warning,
                Optional(HasSubstr("[swscale-ssse3-untried]")))
        << release;
  }
}

TEST(Rules, SuspectOnlySwscale56To58WithSsse3) {
  EXPECT_FALSE(is_suspect({5, 5, 100}));
  EXPECT_TRUE(is_suspect({5, 6, 100}));
  EXPECT_TRUE(is_suspect({5, 8, 100}));
  EXPECT_FALSE(is_suspect({5, 9, 100}));
  EXPECT_FALSE(is_suspect({6, 7, 100}));
  EXPECT_TRUE(may_run_ssse3({.name = "", .flags = {"sse3", "ssse3"}, .failure = ""}));
  EXPECT_FALSE(may_run_ssse3({.name = "", .flags = {"sse3"}, .failure = ""}));
  EXPECT_FALSE(judge(ffmpeg_43("4.3.1", std::nullopt)).warning);
}

TEST(Rules, RefuseAnotherMajorOrAnOlderMinorThanTheHeaders) {
  const auto refusal = [](Version loaded) {
    BuildFacts facts = ffmpeg_42();
    facts.avformat.version = loaded;
    return judge(facts).warning;
  };
  EXPECT_THAT(refusal({59, 45, 100}),
              Optional(AllOf(HasSubstr("/lib/libavformat.so"), HasSubstr("59.45.100"),
                             HasSubstr("58.45.100"))));
  EXPECT_TRUE(refusal({57, 99, 100}));
  EXPECT_TRUE(refusal({58, 44, 100}));
  EXPECT_FALSE(refusal({58, 45, 99}));
  EXPECT_FALSE(refusal({58, 76, 100}));
}

TEST(Rules, TurnOffHevcSliceThreadsOn710Alone) {
  const auto off = [](Version avcodec) {
    return judge(build("7", avcodec, {8, 3, 100})).workarounds.no_hevc_slice_threads;
  };
  EXPECT_FALSE(off({61, 3, 100}));
  EXPECT_TRUE(off({61, 19, 100}));
  EXPECT_FALSE(off({61, 19, 101}));
}

TEST(Rules, NameTheGrainCrashOn61Alone) {
  const auto found = [](Version avcodec) { return ids(build("6", avcodec, {7, 5, 100})); };
  EXPECT_THAT(found({60, 3, 100}), ElementsAre("swscale-row-edges"));
  EXPECT_THAT(found({60, 31, 102}), Contains("hevc-grain-crash"));
  EXPECT_THAT(found({61, 3, 100}), ElementsAre("swscale-row-edges"));
}

TEST(Rules, ReportTheWorkAroundsThatAreAlwaysOn) {
  EXPECT_THAT(ids(build("7.0", {61, 3, 100}, {8, 1, 100})), ElementsAre("swscale-row-edges"));
  EXPECT_THAT(ids(build("8.0", {62, 11, 100}, {9, 1, 100})), Contains("hevc-stale-frame"));
}

TEST(Rules, WarnOfLibrariesFromDifferentFolders) {
  BuildFacts facts = ffmpeg_42();
  facts.swscale.path = "/site-packages/other/libswscale.so";
  EXPECT_THAT(ids(facts), ElementsAre("mixed-libraries"));
  EXPECT_FALSE(judge(facts).warning);
}

TEST(Rules, TellAHardwareAv1DecoderFromNone) {
  SurveyFacts facts = healthy_survey();
  facts.av1_default_needs_hardware = true;
  EXPECT_THAT(ids(facts), ElementsAre("av1-hardware-default"));
  facts.decoders.back().name.reset();
  EXPECT_THAT(ids(facts), ElementsAre("av1-missing"));
}

TEST(Rules, WarnOfABuildWithoutAssembly) {
  SurveyFacts facts = healthy_survey();
  facts.configuration = "--enable-gpl --disable-x86asm";
  EXPECT_THAT(ids(facts), ElementsAre("no-assembly"));
  facts = healthy_survey();
  facts.ffmpeg_uses_simd = false;
  EXPECT_THAT(ids(facts), ElementsAre("no-assembly"));
  facts.cpu.flags.clear();
  EXPECT_THAT(ids(facts), IsEmpty());
}

TEST(Rules, WarnOfAnUnknownCpuAndAMisspeltCap) {
  SurveyFacts facts = healthy_survey();
  facts.cpu.failure = "no such file";
  facts.cap_problem = "not an instruction set";
  EXPECT_THAT(ids(facts), ElementsAre("cpu-unknown", "max-isa-ignored"));
}

TEST(Rules, WarnOfKernelsThatWereDroppedUnasked) {
  using enum kernels::DropCause;
  SurveyFacts facts = healthy_survey();
  facts.kernel_families = {{"colour", "ssse3", {{"avx512", Capped, "capped"}}}};
  EXPECT_THAT(ids(facts), IsEmpty());
  facts.kernel_families.push_back(
      {"resize", "scalar", {{"avx2", Disputed, "a"}, {"ssse3", Failed, "b"}}});
  ASSERT_THAT(ids(facts), ElementsAre("kernel-dropped"));
  EXPECT_THAT(apply_rules(survey_rules(), facts).back().reason,
              HasSubstr(": resize on avx2 (a); resize on ssse3 (b)."));
}

}  // namespace
}  // namespace surereel::detail
