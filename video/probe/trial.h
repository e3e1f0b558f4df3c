#pragma once

#include <string_view>

#include "os/cpu_features.h"
#include "probe/facts.h"
#include "probe/isolate.h"

// FFmpeg 4.3.0 and 4.3.1 make an aligned SSSE3 store to RGB rows that need not be aligned. The
// fixed 4.3.2 has the same library numbers, so only a trial conversion tells them apart.
namespace surereel::detail {

[[nodiscard]] bool is_suspect(const Version& swscale);
[[nodiscard]] bool may_run_ssse3(const CpuFeatures& cpu);
/// Whether FFmpeg's name for itself shows a release that lacks the fault.
[[nodiscard]] bool release_is_cleared(std::string_view release);

/// Runs the faulty conversion where a crash does no harm.
[[nodiscard]] TrialResult try_unaligned_rows();

}  // namespace surereel::detail
