#pragma once

#include "bitstream/stream_state.h"

namespace surereel::detail {

/// The SEI messages of one H.264 or HEVC packet that bear on its pixels.
struct SeiMessages {
  /// Adds those of a NAL unit, given without its header. Returns whether x264 signed it.
  bool read(ByteSpan payload);
  /// Once `facts.closed` is known: a message lasts until the next closed entry.
  void apply(StreamState& state, PacketFacts& facts) const;

  /// H.264 only: the picture is an exact recovery point, with no frames to wait.
  bool recovers = false;
  /// H.264 only: how far frame_num must go on before the picture is refreshed.
  std::optional<std::int64_t> frames_to_refresh;
  bool grain = false;
  std::uint8_t transfer = 0;
  std::optional<Orientation> orientation;
  /// HEVC only, as `PictureHash::value`.
  std::optional<std::size_t> md5;
};

}  // namespace surereel::detail
