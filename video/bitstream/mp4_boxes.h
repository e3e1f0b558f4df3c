#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "bitstream/bit_reader.h"

namespace surereel::detail {

/// What FFmpeg's index of an MP4 track leaves out.
struct TrackTiming {
  /// Presentation time less decoding time, for each sample. Empty if they are all equal.
  std::vector<std::int32_t> composition_offsets;
  std::int64_t last_duration = 0;
  /// Without a table of sync samples, the container calls every sample a key.
  bool has_sync_table = false;
};

struct BoxHeader {
  std::uint32_t type = 0;
  std::size_t header_size = 0;
  /// With the header.
  std::uint64_t size = 0;
};

inline constexpr std::size_t kLongestBoxHeader = 16;

/// `room` is what is left of the file or of the enclosing box. Empty if the box does not fit.
[[nodiscard]] std::optional<BoxHeader> read_box_header(ByteSpan start, std::uint64_t room);

/// Reads one track from the body of a moov box. Empty unless the track is a plain one: not
/// fragmented, with one sample description, at most one edit, and exactly `samples` samples.
[[nodiscard]] std::optional<TrackTiming> read_track_timing(ByteSpan moov, std::uint32_t track_id,
                                                           std::size_t samples);

}  // namespace surereel::detail
