#include "index/table_builder.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "index/frame_clock.h"

namespace surereel::detail {
namespace {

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
      if (std::cmp_greater(order.size() - place, kFurthestReordering)) return false;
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

std::int32_t HeaderList::number_of(Headers headers) {
  return numbers_.try_emplace(std::move(headers), numbers_.size()).first->second;
}

std::vector<Headers> HeaderList::later_ones() const {
  std::vector<Headers> later(std::max<std::size_t>(numbers_.size(), 1) - 1);
  for (const auto& [headers, number] : numbers_) {
    if (number > 0) later[number - 1] = headers;
  }
  return later;
}

void add_gop(std::vector<Gop>& gops, Gop gop) {
  if (gop.packet > gops.back().packet && gop.first_frame > gops.back().first_frame) {
    gops.push_back(gop);
  }
}

void set_end_time(FrameTable& table, double last_duration, bool usual) {
  const std::vector<double>& times = table.times;
  if (times.size() > 1) {
    double least_gap = HUGE_VAL;
    for (std::size_t i = 1; i < times.size(); ++i) {
      least_gap = std::min(least_gap, times[i] - times[i - 1]);
    }
    const double mean_gap = (times.back() - times.front()) / static_cast<double>(times.size() - 1);
    // Recorders give their clock's 1,000 ticks a second as a rate, and muxers a field's time.
    const bool belied =
        (last_duration < 0.0011 && mean_gap > 0.002) || (usual && last_duration < 0.75 * least_gap);
    if (last_duration <= 0 || belied) last_duration = times.back() - times[times.size() - 2];
  }
  table.end_time = times.back() + (last_duration > 0 ? last_duration : kFallbackFrameDuration);
}

std::optional<FrameTable> table_from_times(std::vector<PacketEntry> packets,
                                           const std::vector<PacketRole>& roles,
                                           Rational time_base) {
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
  table.starts_on_key = table.packet_of.front() == 0;
  table.gops.emplace_back();
  for (PacketNumber packet = 1; packet < table.packet_count(); ++packet) {
    if (roles[packet].key) add_gop(table.gops, {packet, first_frame_from(table, roles, packet)});
  }
  table.shrink_to_fit();
  return table;
}

}  // namespace surereel::detail
