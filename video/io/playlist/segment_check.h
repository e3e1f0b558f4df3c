#pragma once

// FFmpeg joins a playlist's segments into one stream, so a segment that gives no frames leaves no
// trace, and every later frame gets another's number. A server's error page, an upload that broke
// off and a segment of tables alone all do that. Each segment is therefore walked as it is read,
// before FFmpeg sees its bytes.

#include <memory>
#include <string>
#include <string_view>

#include "io/byte_store.h"

namespace surereel::detail {

inline constexpr std::string_view kTransportStream = "mpegts";
inline constexpr std::string_view kMp4 = "mp4";
/// As much of a segment as `segment_format` needs.
inline constexpr std::size_t kSegmentHeadBytes = 4096;

/// What the earlier segments of one playlist have held.
struct SegmentHistory {
  std::string format;
  bool had_video = false;
  bool had_sound = false;
  /// The sound may outlast the pictures, but then they must not come back.
  bool video_ended = false;
};

/// By signature, since only a stream's first segment need have the headers that FFmpeg's probes
/// look for. Empty for any other.
[[nodiscard]] std::string_view segment_format(std::string_view head);

/// Reads throw ReadError once the segment is seen to be at fault. An initialisation section is not
/// to be given to it.
[[nodiscard]] StorePtr checked_segment(StorePtr bytes, std::shared_ptr<SegmentHistory> history);

[[noreturn]] void throw_bad_segment(const Call& call, const std::string& cause);

}  // namespace surereel::detail
