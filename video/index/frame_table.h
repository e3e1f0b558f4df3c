#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace surereel::detail {

/// Packets are numbered in decoding order and frames in display order, both from 0.
using PacketNumber = std::int32_t;
using FrameNumber = std::int32_t;
inline constexpr FrameNumber kNoFrame = -1;
inline constexpr std::int64_t kNoTime = std::numeric_limits<std::int64_t>::min();

/// Enough to find a packet again and to know it when it is found.
struct PacketEntry {
  /// In the file, or -1.
  std::int64_t offset = -1;
  /// Its presentation time in ticks, or failing that its decoding time, or `kNoTime`.
  std::int64_t timestamp = kNoTime;
  std::int32_t size = 0;
  /// The first frame that it gives.
  FrameNumber frame = kNoFrame;

  bool operator==(const PacketEntry&) const = default;
};

/// A place where decoding may start.
struct Key {
  PacketNumber packet = 0;
  /// Frames before this one need an earlier key, even if their packets come later.
  FrameNumber first_frame = 0;

  bool operator==(const Key&) const = default;
};

/// How a table was made, which says how far it can be trusted.
enum class TableKind : std::uint8_t {
  /// From an MP4's sample table. The keys are the container's word, and are checked when used.
  SampleTable,
  /// From every packet's headers.
  Scanned,
  /// From a start-to-end decode, because packets were not simply frames. Every picture fetched
  /// later is checked against its digest.
  Decoded,
};

/// Which packet gives which frame.
struct FrameTable {
  TableKind kind = TableKind::Scanned;
  std::vector<PacketEntry> packets;
  /// Rising in both fields. The first is always the start of the stream: {0, 0}.
  std::vector<Key> keys;
  /// One entry a frame, as are the next two.
  std::vector<PacketNumber> packet_of;
  /// Seconds; they never fall.
  std::vector<double> times;
  /// Only in a `Decoded` table. 0 stands for a damaged picture, whose pixels may vary.
  std::vector<std::uint32_t> digests;
  double end_time = 0;
  bool times_repaired = false;
  bool truncated = false;
  /// Some pictures did not decode while it was made, and so have no number.
  bool lost_pictures = false;

  [[nodiscard]] FrameNumber frame_count() const { return static_cast<FrameNumber>(times.size()); }
  [[nodiscard]] PacketNumber packet_count() const {
    return static_cast<PacketNumber>(packets.size());
  }
  [[nodiscard]] double duration_of(FrameNumber frame) const {
    return (frame + 1 < frame_count() ? times[frame + 1] : end_time) - times[frame];
  }
  /// The place in `keys` of the last key from which this frame can be decoded.
  [[nodiscard]] std::size_t key_before(FrameNumber frame) const;
  /// Whether everything that the comments above promise holds.
  [[nodiscard]] bool is_consistent() const;
  [[nodiscard]] std::size_t memory_bytes() const;
  void shrink_to_fit();

  bool operator==(const FrameTable&) const = default;
};

}  // namespace surereel::detail
