#include "index/table_builder.h"

#include <algorithm>

#include "index/frame_clock.h"

namespace surereel::detail {
namespace {

/// Twice what H.264 and HEVC may buffer.
constexpr std::size_t kFurthestReordering = 32;

/// An insertion sort, which is linear here because no packet moves far.
bool sort_by_time(FrameTable& table, const std::vector<PacketRole>& roles) {
  std::vector<PacketNumber>& order = table.packet_of;
  order.reserve(table.packets.size());
  for (PacketNumber packet = 0; packet < table.packet_count(); ++packet) {
    if (!roles[packet].shown) continue;
    const std::int64_t time = table.packets[packet].timestamp;
    if (time == kNoTime) return false;
    std::size_t place = order.size();
    order.push_back(packet);
    for (; place > 0 && table.packets[order[place - 1]].timestamp >= time; --place) {
      if (table.packets[order[place - 1]].timestamp == time) return false;
      if (order.size() - place > kFurthestReordering) return false;
      order[place] = order[place - 1];
    }
    order[place] = packet;
  }
  return !order.empty();
}

/// The first frame that a key opens, which is not its own if an edit list hides that.
FrameNumber first_frame_from(const FrameTable& table, const std::vector<PacketRole>& roles,
                             PacketNumber key) {
  FrameNumber first = table.packets[key].frame;
  if (first != kNoFrame) return first;
  for (PacketNumber next = key + 1; next < table.packet_count() && !roles[next].key; ++next) {
    const PacketEntry& entry = table.packets[next];
    if (entry.frame != kNoFrame && entry.timestamp >= table.packets[key].timestamp) {
      first = first == kNoFrame ? entry.frame : std::min(first, entry.frame);
    }
  }
  return first;
}

}  // namespace

void add_key(FrameTable& table, Key key) {
  if (key.packet > table.keys.back().packet && key.first_frame > table.keys.back().first_frame) {
    table.keys.push_back(key);
  }
}

void set_end_time(FrameTable& table, double last_duration) {
  const std::vector<double>& times = table.times;
  if (last_duration <= 0 && times.size() > 1)
    last_duration = times.back() - times[times.size() - 2];
  table.end_time = times.back() + (last_duration > 0 ? last_duration : kFallbackFrameDuration);
}

std::optional<FrameTable> table_from_times(std::vector<PacketEntry> packets,
                                           const std::vector<PacketRole>& roles, Rational time_base,
                                           std::int64_t last_duration) {
  FrameTable table;
  table.packets = std::move(packets);
  if (!sort_by_time(table, roles) || !roles.front().key) return std::nullopt;
  // Frames shown before the first key may lean on pictures that are not in the file.
  if (table.packets[table.packet_of.front()].timestamp < table.packets.front().timestamp) {
    return std::nullopt;
  }
  table.times.reserve(table.packet_of.size());
  for (const PacketNumber packet : table.packet_of) {
    table.packets[packet].frame = table.frame_count();
    table.times.push_back(to_seconds(table.packets[packet].timestamp, time_base));
  }
  table.keys.emplace_back();
  for (PacketNumber packet = 1; packet < table.packet_count(); ++packet) {
    if (roles[packet].key) add_key(table, {packet, first_frame_from(table, roles, packet)});
  }
  set_end_time(table, to_seconds(last_duration, time_base));
  table.shrink_to_fit();
  return table;
}

}  // namespace surereel::detail
