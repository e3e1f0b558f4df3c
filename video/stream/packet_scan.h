#pragma once

#include <span>
#include <vector>

#include "decode/ticket.h"
#include "stream/tables.h"

namespace surereel::detail {

/// What the headers of all of a stream's packets say, and where they cannot be taken at their word.
struct PacketScan {
  /// From one true keyframe to the next. The first starts with the stream, whatever is there.
  struct Run {
    PacketNumber first = 0;
    PacketNumber end = 0;
    /// Its place in `order`, and that of its keyframe, which its leading pictures come before.
    std::int32_t first_shown = 0;
    std::int32_t key_shown = 0;
    std::int32_t end_shown = 0;
    bool closed = false;
    /// Only decoding can tell which frames it has.
    bool doubtful = false;
  };

  struct Packet : PacketTimes {
    bool hidden = false;
    bool shows_picture = false;
  };

  [[nodiscard]] std::span<const PacketNumber> leading_pictures(const Run& run) const {
    return {order.data() + run.first_shown, order.data() + run.key_shown};
  }
  [[nodiscard]] std::span<const PacketNumber> own_pictures(const Run& run) const {
    return {order.data() + run.key_shown, order.data() + run.end_shown};
  }

  /// It has packets, headers and a GOP for each run, and no frames yet.
  FrameTable table;
  std::vector<Packet> packets;
  std::vector<Run> runs;
  /// The packets that hold pictures, in display order within each run.
  std::vector<PacketNumber> order;
  /// Those that the container or the bitstream calls keyframes.
  std::vector<Gop> claimed_keys;
  /// How many ticks the last picture stays on screen beyond its own duration.
  std::int64_t repeated_ticks = 0;
};

/// Takes a demuxer at its start.
[[nodiscard]] PacketScan scan_packets(av::Demuxer& demuxer, const ScanRequest& request, Call& call);

}  // namespace surereel::detail
