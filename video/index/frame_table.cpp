#include "index/frame_table.h"

#include <algorithm>
#include <cmath>

namespace surereel::detail {

double FrameTable::mean_fps() const {
  const double mean = frame_count() / (end_time - times.front());
  return std::abs(mean - std::round(mean)) < 1e-10 * mean ? std::round(mean) : mean;
}

std::size_t FrameTable::gop_of(FrameNumber frame) const {
  const auto after = std::partition_point(gops.begin(), gops.end(), [&](const Gop& gop) {
    return gop.first_frame <= frame && gop.packet <= packet_of[frame];
  });
  return static_cast<std::size_t>(after - gops.begin()) - 1;
}

bool FrameTable::was_decoded(PacketNumber packet) const {
  if (digests.empty()) return false;
  return (std::ranges::upper_bound(gops, packet, {}, &Gop::packet)[-1].notes & kDecoded) != 0;
}

FrameNumber FrameTable::frame_from(PacketNumber packet, FrameNumber last) const {
  constexpr FrameNumber kFurthestSibling = 64;
  const FrameNumber first = packets[packet].frame;
  if (first > last || first == kNoFrame) return first;
  // The packet has given a frame already, and may have another.
  const auto end = packet_of.begin() + std::min(last + kFurthestSibling, frame_count());
  const auto found = std::find(packet_of.begin() + last + 1, end, packet);
  return found == end ? kNoFrame : static_cast<FrameNumber>(found - packet_of.begin());
}

std::vector<std::int64_t> FrameTable::keyframes(
    const std::function<bool(std::size_t)>& is_true) const {
  std::vector<std::int64_t> frames;
  for (std::size_t place = 0; place < gops.size(); ++place) {
    const Gop& gop = gops[place];
    const bool shown = place == 0 ? starts_on_key : packet_of[gop.first_frame] == gop.packet;
    if (shown && is_true(place)) frames.push_back(gop.first_frame);
  }
  return frames;
}

bool FrameTable::is_consistent() const {
  const auto finite = [](double time) { return std::isfinite(time); };
  const auto out_of_order = [](const Gop& left, const Gop& right) {
    return left.packet >= right.packet || left.first_frame >= right.first_frame;
  };
  if (times.empty() || packet_of.size() != times.size() ||
      (!digests.empty() && digests.size() != times.size()) || !std::ranges::all_of(times, finite) ||
      !std::ranges::is_sorted(times) || !finite(end_time) || end_time < times.back() ||
      gops.empty() || gops.front() != Gop{.notes = gops.front().notes} ||
      std::ranges::adjacent_find(gops, out_of_order) != gops.end() ||
      gops.back().packet >= packet_count() || gops.back().first_frame >= frame_count()) {
    return false;
  }
  bool read_by_offset = false;
  for (const Gop& gop : gops) {
    if (gop.headers < 0 || gop.headers > std::ssize(headers)) return false;
    read_by_offset = read_by_offset || (gop.notes & kUnchecked) != 0;
  }
  for (FrameNumber frame = 0; frame < frame_count(); ++frame) {
    const PacketNumber packet = packet_of[frame];
    if (packet < 0 || packet >= packet_count()) return false;
    const FrameNumber first = packets[packet].frame;
    if (first == kNoFrame || (digests.empty() ? first != frame : first > frame)) {
      return false;
    }
  }
  for (PacketNumber packet = 0; packet < packet_count(); ++packet) {
    const PacketEntry& entry = packets[packet];
    if (entry.size <= 0 || entry.frame < kNoFrame || entry.frame >= frame_count() ||
        (entry.frame != kNoFrame && packet_of[entry.frame] != packet) ||
        (read_by_offset && (entry.offset < 0 || entry.offset > INT64_MAX / 2))) {
      return false;
    }
  }
  return true;
}

std::size_t FrameTable::memory_bytes() const {
  const auto held = [](const auto& column) { return column.capacity() * sizeof(column[0]); };
  return held(packets) + held(gops) + held(packet_of) + held(times) + held(digests);
}

void FrameTable::shrink_to_fit() {
  packets.shrink_to_fit();
  gops.shrink_to_fit();
  packet_of.shrink_to_fit();
  times.shrink_to_fit();
  digests.shrink_to_fit();
}

}  // namespace surereel::detail
