#pragma once

#include <cstdint>
#include <map>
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

/// Numbers each distinct set of headers as `Gop::headers` does. It must be given the first
/// packet's first.
class HeaderList {
 public:
  std::int32_t number_of(Headers headers);
  /// For `FrameTable::headers`.
  [[nodiscard]] std::vector<Headers> later_ones() const;

 private:
  std::map<Headers, std::int32_t> numbers_;
};

/// Makes a table on the theory that each shown packet is one frame, and that frames are shown in
/// the order of their times. Empty if the times speak against it: if one is missing or repeated,
/// if they reorder further than any codec does, or if frames come before the first key.
/// Its end time is still to be set.
[[nodiscard]] std::optional<FrameTable> table_from_times(std::vector<PacketEntry> packets,
                                                         const std::vector<PacketRole>& roles,
                                                         Rational time_base);

/// Appends a GOP, unless it would break their order.
void add_gop(std::vector<Gop>& gops, Gop gop);

/// Sets `end_time` from the last frame's stated duration in seconds, or from the gaps before it if
/// that is unknown or is belied by them. `usual` says that the frame before stated the same.
void set_end_time(FrameTable& table, double last_duration, bool usual);

}  // namespace surereel::detail
