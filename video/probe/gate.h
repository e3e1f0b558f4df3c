#pragma once

#include <optional>
#include <string>

namespace surereel::detail {

/// What the findings about the loaded FFmpeg ask of the decoders.
struct Workarounds {
  /// HEVC deadlocks with slice threads.
  bool no_hevc_slice_threads = false;
};

struct Clearance {
  Workarounds workarounds;
  /// A refusal that SUREREEL_ALLOW_UNSAFE turned into a warning, for the caller to pass on.
  std::optional<std::string> warning;
};

/// Every entry point calls this before it uses FFmpeg. The first call runs the probe, and each
/// throws UnsafeBuildError on a refused build.
const Clearance& require_safe_build();

}  // namespace surereel::detail
