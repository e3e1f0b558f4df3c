#include <fmt/ranges.h>

#include <array>

#include "probe/rules.h"

namespace surereel::detail {
namespace {

Evidence av1_decoder(const SurveyFacts& facts) {
  for (const Report::Decoder& decoder : facts.decoders) {
    if (decoder.codec == "av1") return decoder.name;
  }
  return std::nullopt;
}

Evidence without_assembly(const SurveyFacts& facts) {
  for (const char* option : {"--disable-asm", "--disable-x86asm", "--disable-yasm"}) {
    if (facts.configuration.find(option) != std::string::npos) {
      return std::string("it was configured with ") + option;
    }
  }
  if (facts.ffmpeg_uses_simd || facts.cpu.flags.empty()) return std::nullopt;
  return "it reports none of this CPU's extensions";
}

Evidence dropped_kernels(const SurveyFacts& facts) {
  std::vector<std::string> list;
  for (const kernels::FamilyReport& family : facts.kernel_families) {
    for (const auto& [target, cause, reason] : family.dropped) {
      if (cause == kernels::DropCause::Capped) continue;  // the user asked for it
      list.push_back(fmt::format("{} on {} ({})", family.family, target, reason));
    }
  }
  return list.empty() ? Evidence() : fmt::to_string(fmt::join(list, "; "));
}

constexpr auto kSurveyRules = std::to_array<Rule<SurveyFacts>>({
    {
        .id = "av1-hardware-default",
        .severity = Severity::WorkAround,
        .look =
            [](const SurveyFacts& facts) {
              return facts.av1_default_needs_hardware ? av1_decoder(facts) : std::nullopt;
            },
        .reason = "FFmpeg's first choice of AV1 decoder needs hardware, unlike {}.",
        .fix = "None is needed: surereel picks the software decoder.",
    },
    {
        .id = "av1-missing",
        .severity = Severity::Warn,
        .look = [](const SurveyFacts& facts) { return av1_decoder(facts) ? Evidence() : ""; },
        .reason = "This FFmpeg has no software AV1 decoder, so AV1 files raise UnsupportedError.",
        .fix = "Install an FFmpeg built with libdav1d.",
    },
    {
        .id = "no-assembly",
        .severity = Severity::Warn,
        .look = without_assembly,
        .reason = "This FFmpeg decodes slowly, without its assembly code: {}.",
        .fix = "Install a packaged FFmpeg, or build it with nasm installed.",
    },
    {
        .id = "cpu-unknown",
        .severity = Severity::Warn,
        .look =
            [](const SurveyFacts& facts) {
              return facts.cpu.known() ? Evidence() : facts.cpu.failure;
            },
        .reason = "Nothing confirms Highway's view of the CPU, as cpuinfo gave no answer: {}.",
        .fix =
            "Install cpuinfo (libcpuinfo0 on Debian and Ubuntu), and let it read /proc and /sys.",
    },
    {
        .id = "kernel-dropped",
        .severity = Severity::Warn,
        .look = dropped_kernels,
        .reason = "These kernels were dropped for slower ones with the same results: {}.",
        .fix = "Please report this, with the output of `video-bench doctor`.",
    },
    {
        .id = "max-isa-ignored",
        .severity = Severity::Warn,
        .look =
            [](const SurveyFacts& facts) {
              return facts.cap_problem.empty() ? Evidence() : facts.cap_problem;
            },
        .reason = "{}.",
        .fix = "Correct SUREREEL_MAX_ISA, or unset it.",
    },
});

}  // namespace

std::span<const Rule<SurveyFacts>> survey_rules() { return kSurveyRules; }

}  // namespace surereel::detail
