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
  bool fragmented = false;
};

/// Reads one track of a file. Empty unless the track is a plain one: with one sample description,
/// at most one edit, and exactly `samples` samples, all in the moov box or all in fragments.
[[nodiscard]] std::optional<TrackTiming> read_track_timing(BoxWalk file, std::uint32_t track_id,
                                                           std::size_t samples);

}  // namespace surereel::detail
