#include "plan/planner.h"

#include <algorithm>

namespace surereel::detail {
namespace {

std::size_t choose_gop(std::size_t gop, const PlannedStream& stream, int gops_back) {
  for (int passed = 0; gop > 0; --gop) {
    if ((!stream.trusts_gop || stream.trusts_gop(gop)) && passed++ == gops_back) break;
  }
  return gop;
}

bool can_go_on(const Position& position, FrameNumber frame, PacketNumber packet, const Gop& gop) {
  if (frame < position.next_frame) return false;
  return packet < position.next_packet ||
         (!position.draining && gop.packet <= position.next_packet);
}

ByteExtent bytes_in(const FrameTable& table, const Step& step) {
  std::optional<ByteExtent> all;
  for (PacketNumber packet = step.first_packet; packet <= step.last_packet; ++packet) {
    const PacketEntry& entry = table.packets[packet];
    if (entry.offset < 0 || entry.offset > INT64_MAX - entry.size) continue;
    const ByteExtent own{entry.offset, entry.offset + entry.size};
    all = all ? ByteExtent{std::min(all->begin, own.begin), std::max(all->end, own.end)} : own;
  }
  return all.value_or(ByteExtent{});
}

}  // namespace

std::vector<Step> plan_steps(const PlannedStream& stream, std::span<const FrameNumber> frames,
                             const PlanOptions& options) {
  std::vector<Fill> fills;
  fills.reserve(frames.size());
  for (const FrameNumber frame : frames) fills.push_back({frame, fills.size()});
  std::ranges::sort(fills, {}, [](Fill fill) { return std::pair(fill.frame, fill.want); });
  const FrameTable& table = *stream.table;
  const std::optional<Position>& position = stream.position;
  std::vector<Step> steps;
  std::size_t nearest = table.gops.size();
  std::size_t start = 0;
  for (const Fill& fill : fills) {
    const PacketNumber packet = table.packet_of[fill.frame];
    if (const std::size_t found = table.gop_of(fill.frame); found != nearest) {
      nearest = found;
      start = choose_gop(found, stream, options.gops_back);
    }
    const Gop& gop = table.gops[start];
    const bool on_position = position && (steps.empty() || !steps.back().gop);
    const bool resumes = on_position && can_go_on(*position, fill.frame, packet, gop);
    if (resumes && steps.empty()) {
      steps.push_back({std::nullopt, position->next_packet, packet});
    }
    const bool spent = on_position && position->draining;
    const bool overlaps = !steps.empty() && !spent &&
                          gop.packet <= steps.back().last_packet + (options.join_adjacent ? 1 : 0);
    if (!resumes && !overlaps) steps.push_back({start, gop.packet, packet});
    steps.back().last_packet = std::max(steps.back().last_packet, packet);
    steps.back().fills.push_back(fill);
  }
  for (Step& step : steps) step.bytes = bytes_in(table, step);
  return steps;
}

std::int64_t Step::cost() const { return std::max(last_packet - first_packet + 1, 0); }

std::span<const Fill> Step::fills_of(FrameNumber frame) const {
  const auto found = std::ranges::equal_range(fills, frame, {}, &Fill::frame);
  return {found.begin(), found.end()};
}

bool splits_well(std::span<const Step> steps, int threads) {
  if (steps.size() < 2 || threads < 2) return false;
  // Frames wait for the frames they are predicted from, so each further frame thread is worth
  // about half of a core.
  const double frame_thread_speed = 1 + 0.5 * (threads - 1);
  double total = 0;
  double longest = 0;
  for (const Step& step : steps) {
    total += static_cast<double>(step.cost());
    longest = std::max(longest, static_cast<double>(step.cost()));
  }
  return longest <= total / frame_thread_speed;
}

}  // namespace surereel::detail
