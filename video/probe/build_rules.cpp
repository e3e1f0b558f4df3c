#include <fmt/core.h>

#include <array>

#include "probe/rules.h"
#include "probe/trial.h"

namespace surereel::detail {
namespace {

Evidence blame(bool guilty, const LoadedLibrary& library) {
  if (!guilty) return std::nullopt;
  return fmt::format("lib{} {} ({})", library.name, to_string(library.version), library.path);
}

Evidence unlike_its_headers(const BuildFacts& facts) {
  for (const LoadedLibrary* library : facts.libraries()) {
    const Version& loaded = library->version;
    const Version& headers = library->headers;
    const bool unlike = loaded.major != headers.major || loaded.minor < headers.minor;
    if (const Evidence culprit = blame(unlike, *library)) {
      return fmt::format("{} is loaded, but surereel was built for {}", *culprit,
                         to_string(headers));
    }
  }
  return std::nullopt;
}

Evidence from_another_folder(const BuildFacts& facts) {
  const auto folder = [](std::string_view path) { return path.substr(0, path.rfind('/')); };
  for (const LoadedLibrary* library : facts.libraries()) {
    if (folder(library->path) != folder(facts.avutil.path)) {
      return fmt::format("{} and {}", facts.avutil.path, library->path);
    }
  }
  return std::nullopt;
}

constexpr Version kAvcodecOf710 = {61, 19, 100};
constexpr std::string_view kReplace43 =
    "Install FFmpeg 4.3.2 or newer (with conda: conda install -c conda-forge \"ffmpeg>=4.4\") and "
    "rebuild surereel against it.";

constexpr auto kBuildRules = std::to_array<Rule<BuildFacts>>({
    {
        .id = "header-mismatch",
        .severity = Severity::Refuse,
        .look = unlike_its_headers,
        .reason = "{}, so the two may disagree about FFmpeg's structures.",
        .fix = "Rebuild surereel against this FFmpeg. If another package loaded this copy, import "
               "surereel before it, or take its folder out of LD_LIBRARY_PATH.",
    },
    {
        .id = "swscale-ssse3-crash",
        .severity = Severity::Refuse,
        .look =
            [](const BuildFacts& facts) {
              return blame(facts.trial == TrialResult::Crashed, facts.swscale);
            },
        .reason = "{} crashed in a trial conversion to RGB. FFmpeg 4.3.0 and 4.3.1 segfault in "
                  "SSSE3 code when a row is not 16-byte aligned.",
        .fix = kReplace43,
    },
    {
        .id = "swscale-ssse3-untried",
        .severity = Severity::Refuse,
        .look =
            [](const BuildFacts& facts) {
              return blame(
                  facts.trial == TrialResult::CouldNotRun && !release_is_cleared(facts.release),
                  facts.swscale);
            },
        .reason = "{} may be from FFmpeg 4.3.0 or 4.3.1, which segfault in SSSE3 code, and the "
                  "trial that would tell could not start a process here.",
        .fix = kReplace43,
    },
    {
        .id = "swscale-row-edges",
        .severity = Severity::WorkAround,
        .look =
            [](const BuildFacts& facts) {
              return blame(facts.swscale.version >= Version{5, 7, 0}, facts.swscale);
            },
        .reason = "{} may write past a tight row, or leave its last columns unwritten.",
        .fix = "None is needed: surereel gives it padded rows.",
    },
    {
        .id = "hevc-grain-crash",
        .severity = Severity::WorkAround,
        .look =
            [](const BuildFacts& facts) {
              const Version& version = facts.avcodec.version;
              return blame(version.major == 60 && version.minor >= 31, facts.avcodec);
            },
        .reason = "{} is FFmpeg 6.1, which crashes on HEVC with film grain.",
        .fix = "surereel refuses such files here. FFmpeg 7 reads them.",
    },
    {
        .id = "hevc-slice-deadlock",
        .severity = Severity::WorkAround,
        .look =
            [](const BuildFacts& facts) {
              return blame(facts.avcodec.version == kAvcodecOf710, facts.avcodec);
            },
        .reason = "{} is FFmpeg 7.1.0, where HEVC deadlocks with slice threads.",
        .fix =
            "None is needed: surereel does not use them for HEVC here. FFmpeg 7.1.1 has the fix.",
        .workaround = &Workarounds::no_hevc_slice_threads,
    },
    {
        .id = "hevc-stale-frame",
        .severity = Severity::WorkAround,
        .look =
            [](const BuildFacts& facts) {
              return blame(facts.avcodec.version >= kAvcodecOf710, facts.avcodec);
            },
        .reason = "{} may return an HEVC frame from before a seek.",
        .fix = "None is needed: surereel drains the decoder around every flush.",
    },
    {
        .id = "mixed-libraries",
        .severity = Severity::Warn,
        .look = from_another_folder,
        .reason = "FFmpeg's libraries come from more than one folder, and so perhaps from "
                  "different builds: {}.",
        .fix = "Another package may have loaded its own copy first. Import surereel before it, or "
               "check LD_LIBRARY_PATH.",
    },
});

}  // namespace

std::span<const Rule<BuildFacts>> build_rules() { return kBuildRules; }

}  // namespace surereel::detail
