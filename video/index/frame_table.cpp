#include "index/frame_table.h"

#include <algorithm>
#include <cmath>

namespace surereel::detail {

std::size_t FrameTable::key_before(FrameNumber frame) const {
  const auto after = std::partition_point(keys.begin(), keys.end(), [&](const Key& key) {
    return key.first_frame <= frame && key.packet <= packet_of[frame];
  });
  return static_cast<std::size_t>(after - keys.begin()) - 1;
}

bool FrameTable::is_consistent() const {
  const auto finite = [](double time) { return std::isfinite(time); };
  const auto out_of_order = [](const Key& left, const Key& right) {
    return left.packet >= right.packet || left.first_frame >= right.first_frame;
  };
  if (times.empty() || packet_of.size() != times.size() || kind > TableKind::Decoded ||
      digests.size() != (kind == TableKind::Decoded ? times.size() : 0) ||
      !std::ranges::all_of(times, finite) || !std::ranges::is_sorted(times) || !finite(end_time) ||
      end_time < times.back() || keys.empty() || keys.front() != Key{} ||
      std::ranges::adjacent_find(keys, out_of_order) != keys.end() ||
      keys.back().packet >= packet_count() || keys.back().first_frame >= frame_count()) {
    return false;
  }
  for (FrameNumber frame = 0; frame < frame_count(); ++frame) {
    const PacketNumber packet = packet_of[frame];
    if (packet < 0 || packet >= packet_count()) return false;
    const FrameNumber first = packets[packet].frame;
    if (first == kNoFrame || (kind == TableKind::Decoded ? first > frame : first != frame)) {
      return false;
    }
  }
  for (PacketNumber packet = 0; packet < packet_count(); ++packet) {
    const PacketEntry& entry = packets[packet];
    if (entry.size <= 0 || entry.frame < kNoFrame || entry.frame >= frame_count() ||
        (entry.frame != kNoFrame && packet_of[entry.frame] != packet) ||
        (kind == TableKind::SampleTable && (entry.offset < 0 || entry.offset > INT64_MAX / 2))) {
      return false;
    }
  }
  return true;
}

std::size_t FrameTable::memory_bytes() const {
  const auto held = [](const auto& column) { return column.capacity() * sizeof(column[0]); };
  return held(packets) + held(keys) + held(packet_of) + held(times) + held(digests);
}

void FrameTable::shrink_to_fit() {
  packets.shrink_to_fit();
  keys.shrink_to_fit();
  packet_of.shrink_to_fit();
  times.shrink_to_fit();
  digests.shrink_to_fit();
}

}  // namespace surereel::detail
