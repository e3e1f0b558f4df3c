#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "bitstream/box_walk.h"

namespace surereel::detail {

/// What FFmpeg's index of an MP4 track leaves out.
struct TrackTiming {
  /// Presentation time less decoding time, for each sample. Empty if they are all equal.
  std::vector<std::int32_t> composition_offsets;
  std::int64_t last_duration = 0;
  /// Without a table of sync samples, the container calls every sample a key.
  bool has_sync_table = false;
};

/// Reads one track from the body of a moov box. Empty unless the track is a plain one: not
/// fragmented, with one sample description, at most one edit, and exactly `samples` samples.
[[nodiscard]] std::optional<TrackTiming> read_track_timing(BoxWalk moov, std::uint32_t track_id,
                                                           std::size_t samples);

}  // namespace surereel::detail
