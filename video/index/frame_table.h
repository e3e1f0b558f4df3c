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

/// Twice what H.264 and HEVC may buffer.
inline constexpr PacketNumber kFurthestReordering = 32;
/// The longest run of B-pictures that encoders write, and its anchor.
inline constexpr PacketNumber kLongestRunOfB = 17;

/// What is known of a GOP, as bits. With none, its packets' headers have vouched for all of it.
/// They are stored, so their values are fixed.
enum GopNote : std::uint32_t {
  /// Only the container says that decoding can start at it.
  kEntryUnchecked = 1,
  /// Its `headers` may have been replaced by an earlier keyframe's.
  kHeadersUnchecked = 2,
  /// Its times are in decoding order, and its pictures may be shown in another.
  kOrderUnchecked = 4,
  /// Decoding cannot start at it after all.
  kFalseEntry = 8,
  /// Its first packet has headers that outlast it; and all that it needs.
  kSetsHeaders = 16,
  kSelfContained = 32,
  /// It was decoded to be counted, so its packets need not be simply frames.
  kDecoded = 64,
  kUnchecked = kEntryUnchecked | kHeadersUnchecked | kOrderUnchecked,
};

/// A run of packets that a decoder with no past can start on. It ends where the next begins.
struct Gop {
  PacketNumber packet = 0;
  /// Frames before this one need an earlier GOP, even if their packets come later.
  FrameNumber first_frame = 0;
  /// The headers in force: 0 for those of the stream's first packet, or else 1 more than a place
  /// in `FrameTable::headers`.
  std::int32_t headers = 0;
  std::uint32_t notes = 0;

  bool operator==(const Gop&) const = default;
};

/// These stand in for the digests of pictures whose pixels may vary, that have none, and that were
/// counted without being decoded.
inline constexpr std::uint32_t kDamagedDigest = 0;
inline constexpr std::uint32_t kLostDigest = 1;
inline constexpr std::uint32_t kNoDigest = 2;

/// Which packet gives which frame.
struct FrameTable {
  std::vector<PacketEntry> packets;
  /// Rising in packet and in frame. The first is always the start of the stream.
  std::vector<Gop> gops;
  std::vector<Headers> headers;
  /// One entry a frame, as are the next two.
  std::vector<PacketNumber> packet_of;
  /// Seconds; they never fall.
  std::vector<double> times;
  /// Empty if no GOP was decoded. A picture that is fetched later is checked against its own.
  std::vector<std::uint32_t> digests;
  double end_time = 0;
  bool times_repaired = false;
  bool truncated = false;
  /// Frame 0 decodes on its own, which it does not if an edit list hides its key.
  bool starts_on_key = true;
  /// Its packets bring more than their bytes, such as a palette, so they cannot be read by offset.
  bool needs_demuxer = false;

  [[nodiscard]] FrameNumber frame_count() const { return static_cast<FrameNumber>(times.size()); }
  [[nodiscard]] PacketNumber packet_count() const {
    return static_cast<PacketNumber>(packets.size());
  }
  [[nodiscard]] double duration_of(FrameNumber frame) const {
    return (frame + 1 < frame_count() ? times[frame + 1] : end_time) - times[frame];
  }
  /// A whole rate is exactly that, whatever the rounding of the times.
  [[nodiscard]] double mean_fps() const;
  [[nodiscard]] std::uint32_t digest_of(FrameNumber frame) const {
    return digests.empty() ? kNoDigest : digests[frame];
  }
  /// Whether it lies in a GOP with the note `kDecoded`.
  [[nodiscard]] bool was_decoded(PacketNumber packet) const;
  /// The frame that a picture from this packet is, if it comes after frame `last`; or `kNoFrame`.
  [[nodiscard]] FrameNumber frame_from(PacketNumber packet, FrameNumber last) const;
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
