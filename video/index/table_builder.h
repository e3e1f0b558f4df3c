#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "index/frame_table.h"
#include "surereel/info.h"

namespace surereel::detail {

/// What is known of a packet besides its entry.
struct PacketRole {
  bool key = false;
  /// False for one that an edit list hides, or that holds no picture to show.
  bool shown = true;
};

/// Makes a table on the theory that each shown packet is one frame, and that frames are shown in
/// the order of their times. Empty if the times speak against it: if one is missing or repeated,
/// if they reorder further than any codec does, or if frames come before the first key.
[[nodiscard]] std::optional<FrameTable> table_from_times(std::vector<PacketEntry> packets,
                                                         const std::vector<PacketRole>& roles,
                                                         Rational time_base,
                                                         std::int64_t last_duration);

/// Appends a key, unless it would break the order of the keys.
void add_key(FrameTable& table, Key key);

/// Sets `end_time` from the last frame's duration in seconds, or from the gap before it if that
/// is not known.
void set_end_time(FrameTable& table, double last_duration);

}  // namespace surereel::detail
