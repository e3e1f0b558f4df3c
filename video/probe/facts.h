#pragma once

#include <array>
#include <compare>
#include <optional>
#include <string>
#include <vector>

#include "convert/cpu/kernels/dispatch.h"
#include "os/cpu_features.h"
#include "probe/isolate.h"
#include "surereel/probe.h"

namespace surereel::detail {

struct Version {
  unsigned major = 0;
  unsigned minor = 0;
  unsigned micro = 0;

  auto operator<=>(const Version&) const = default;
};

[[nodiscard]] std::string to_string(const Version& version);

struct LoadedLibrary {
  std::string name;
  Version version;
  Version headers;
  std::string path;
};

/// What the gate needs to know of the FFmpeg in this process, whoever loaded it.
struct BuildFacts {
  /// Free text, such as "4.3.1", "n7.1" or "9c33b2f".
  std::string release;
  LoadedLibrary avutil;
  LoadedLibrary avcodec;
  LoadedLibrary avformat;
  LoadedLibrary swscale;
  LoadedLibrary swresample;
  /// Empty unless swscale is a suspect on this CPU.
  std::optional<TrialResult> trial;

  [[nodiscard]] std::array<const LoadedLibrary*, 5> libraries() const {
    return {&avutil, &avcodec, &avformat, &swscale, &swresample};
  }
};

/// What only the report needs, and so first use does not pay for.
struct SurveyFacts {
  std::string configuration;
  /// Whether FFmpeg will use any of the CPU's extensions.
  bool ffmpeg_uses_simd = true;
  /// Whether the decoder that FFmpeg would pick for AV1 needs hardware.
  bool av1_default_needs_hardware = false;
  std::vector<Report::Decoder> decoders;
  CpuFeatures cpu;
  std::vector<kernels::FamilyReport> kernel_families;
  /// Why SUREREEL_MAX_ISA was ignored, if it was.
  std::string cap_problem;
};

/// Read at first use, when the trial runs too if it is needed.
[[nodiscard]] const BuildFacts& build_facts();
[[nodiscard]] SurveyFacts survey_facts();

}  // namespace surereel::detail
