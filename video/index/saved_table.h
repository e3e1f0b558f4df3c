#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/checksum.h"
#include "index/frame_table.h"
#include "surereel/picture.h"

namespace surereel::detail {

inline constexpr std::uint32_t kTableFormat = 3;

/// What a table was made from. If any of it differs, the table may not hold.
struct Provenance {
  std::int64_t file_size = 0;
  std::int64_t modified_at = 0;
  /// Of bytes from the start, the middle and the end.
  std::uint64_t sample_checksum = 0;
  std::int32_t stream_index = 0;
  /// Packets are cut and timed a little differently from one libavformat to the next.
  std::uint32_t ffmpeg_version = 0;
  /// Of the demuxer's options, or 0 if it had none. Format 1 did not record them.
  std::uint64_t options_checksum = 0;

  bool operator==(const Provenance&) const = default;
};

/// What an index cache or a pickle holds. docs/index-format.md gives the bytes.
struct SavedTable {
  std::uint32_t format = kTableFormat;
  Provenance provenance;
  /// Of the first picture, as stored.
  Size picture_size;
  FrameTable table;
  /// Before format 3, a table was made in one way throughout, and its GOPs had no notes.
  enum class Method : std::uint8_t { SampleTable, Scan, Decode } method = Method::Scan;
};

[[nodiscard]] std::string encode_table(const Provenance& provenance, Size picture_size,
                                       const FrameTable& table);
/// Empty if the bytes are damaged, inconsistent, or of a format that is not known.
[[nodiscard]] std::optional<SavedTable> decode_table(std::string_view bytes);

}  // namespace surereel::detail
