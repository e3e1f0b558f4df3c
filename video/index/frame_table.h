#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <vector>

#include "bitstream/stream_state.h"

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

/// A run of packets that a decoder with no past can start on. It ends where the next begins.
struct Gop {
  PacketNumber packet = 0;
  /// Frames before this one need an earlier GOP, even if their packets come later.
  FrameNumber first_frame = 0;
  /// The headers in force: 0 for those of the stream's first packet, or else 1 more than a place
  /// in `FrameTable::headers`.
  std::int32_t headers = 0;

  bool operator==(const Gop&) const = default;
};

/// How a table was made, which says how far it can be trusted.
enum class TableKind : std::uint8_t {
  /// From an MP4's sample table. Its GOPs are the container's word, and are inspected when used.
  SampleTable,
  /// From every packet's headers.
  Scanned,
  /// From a start-to-end decode, because packets were not simply frames. Every picture fetched
  /// later is checked against its digest.
  Decoded,
};

/// These stand in for the digests of pictures whose pixels may vary, and of those that have none.
inline constexpr std::uint32_t kDamagedDigest = 0;
inline constexpr std::uint32_t kLostDigest = 1;

/// Which packet gives which frame.
struct FrameTable {
  TableKind kind = TableKind::Scanned;
  std::vector<PacketEntry> packets;
  /// Rising in packet and in frame. The first is always the start of the stream.
  std::vector<Gop> gops;
  std::vector<Headers> headers;
  /// One entry a frame, as are the next two.
  std::vector<PacketNumber> packet_of;
  /// Seconds; they never fall.
  std::vector<double> times;
  /// Only in a `Decoded` table.
  std::vector<std::uint32_t> digests;
  double end_time = 0;
  bool times_repaired = false;
  bool truncated = false;
  /// Frame 0 decodes on its own, which it does not if an edit list hides its key.
  bool starts_on_key = true;

  [[nodiscard]] FrameNumber frame_count() const { return static_cast<FrameNumber>(times.size()); }
  [[nodiscard]] PacketNumber packet_count() const {
    return static_cast<PacketNumber>(packets.size());
  }
  [[nodiscard]] double duration_of(FrameNumber frame) const {
    return (frame + 1 < frame_count() ? times[frame + 1] : end_time) - times[frame];
  }
  /// A whole rate is exactly that, whatever the rounding of the times.
  [[nodiscard]] double mean_fps() const;
  [[nodiscard]] bool is_known_lost(FrameNumber frame) const {
    return kind == TableKind::Decoded && digests[frame] == kLostDigest;
  }
  /// The place in `gops` of the last from which this frame can be decoded.
  [[nodiscard]] std::size_t gop_of(FrameNumber frame) const;
  /// The frames that decode on their own, given which of the GOPs are true ones.
  [[nodiscard]] std::vector<std::int64_t> keyframes(
      const std::function<bool(std::size_t)>& is_true) const;
  /// Whether everything that the comments above promise holds.
  [[nodiscard]] bool is_consistent() const;
  [[nodiscard]] std::size_t memory_bytes() const;
  void shrink_to_fit();

  bool operator==(const FrameTable&) const = default;
};

}  // namespace surereel::detail
