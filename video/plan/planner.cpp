#include "plan/planner.h"

#include <algorithm>

namespace surereel::detail {
namespace {

std::size_t choose_key(std::size_t key, const PlanOptions& options) {
  for (int passed = 0; key > 0; --key) {
    if ((!options.trusts_key || options.trusts_key(key)) && passed++ == options.keys_back) break;
  }
  return key;
}

bool can_go_on(const Position& position, FrameNumber frame, PacketNumber packet, const Key& key) {
  if (frame < position.next_frame) return false;
  return packet < position.next_packet ||
         (!position.draining && key.packet <= position.next_packet);
}

}  // namespace

std::int64_t Step::cost() const { return std::max(last_packet - first_packet + 1, 0); }

std::vector<Step> plan_steps(const FrameTable& table, std::span<const FrameNumber> frames,
                             const PlanOptions& options) {
  std::vector<Step> steps;
  std::size_t nearest = table.keys.size();
  Key key;
  for (const FrameNumber frame : frames) {
    const PacketNumber packet = table.packet_of[frame];
    if (const std::size_t found = table.key_before(frame); found != nearest) {
      nearest = found;
      key = table.keys[choose_key(found, options)];
    }
    const bool on_position = steps.empty() || !steps.back().entry;
    const bool resumes =
        on_position && options.position && can_go_on(*options.position, frame, packet, key);
    if (resumes && steps.empty()) {
      steps.push_back({std::nullopt, options.position->next_packet, packet, {}});
    }
    const bool spent = on_position && options.position && options.position->draining;
    const bool overlaps = !steps.empty() && !spent &&
                          key.packet <= steps.back().last_packet + (options.join_adjacent ? 1 : 0);
    if (!resumes && !overlaps) steps.push_back({key, key.packet, packet, {}});
    steps.back().last_packet = std::max(steps.back().last_packet, packet);
    steps.back().frames.push_back(frame);
  }
  return steps;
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
