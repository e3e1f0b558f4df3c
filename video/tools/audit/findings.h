#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "index/frame_table.h"
#include "surereel/audit.h"

namespace surereel::detail {

/// What decoding shows of a stream. The lists are of frames.
struct Sightings {
  std::vector<std::int64_t> damaged;
  std::vector<std::int64_t> lost;
  /// Those of another size than the one before.
  std::vector<std::int64_t> resized;
  /// Those at which HDR begins, and its name.
  std::vector<std::int64_t> turned_hdr;
  std::string hdr;
  /// Those at which interlacing begins.
  std::vector<std::int64_t> turned_interlaced;
  /// Why some pictures cannot be converted, if so.
  std::string refusal;
};

/// The gravest come first.
[[nodiscard]] std::vector<AuditFinding> findings_of(const FrameTable& table,
                                                    const std::vector<std::int64_t>& keyframes,
                                                    const Sightings& seen);

[[nodiscard]] bool is_fault(const AuditFinding& finding);

[[nodiscard]] double estimate_prepare_gain(Size upright, std::int64_t frames,
                                           const std::vector<std::int64_t>& keyframes);

}  // namespace surereel::detail
