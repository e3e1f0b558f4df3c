#include "plan/cheapest.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

namespace surereel::detail {
namespace {

/// Bounds the search's time and memory; it narrows only windows of thousands of frames.
constexpr std::size_t kMostCandidates = std::size_t{1} << 22;

struct Candidate {
  std::size_t key;
  /// Packets from the key until this frame and all before it have come.
  double depth;
  /// Of the best choices that end here.
  double total;
};

struct Best {
  double total = HUGE_VAL;
  FrameNumber frame = kNoFrame;

  void offer(double candidate_total, FrameNumber candidate) {
    if (candidate_total < total) *this = {candidate_total, candidate};
  }
};

std::vector<Candidate> candidates_in(const FrameTable& table, const Window& window) {
  constexpr FrameNumber kReordering = 32;
  PacketNumber reached = 0;
  for (FrameNumber frame = std::max(window.first - kReordering, 0); frame < window.first; ++frame) {
    reached = std::max(reached, table.packet_of[frame]);
  }
  std::vector<Candidate> candidates;
  for (FrameNumber frame = window.first; frame <= window.last; ++frame) {
    const std::size_t key = table.gop_of(frame);
    reached = std::max(reached, table.packet_of[frame]);
    // A key costs one packet, even if frames shown before it come later in the stream.
    const bool is_key = table.packet_of[frame] == table.gops[key].packet;
    candidates.push_back({key, is_key ? 1.0 : reached - table.gops[key].packet + 1.0, 0});
  }
  return candidates;
}

/// In each GOP that it reaches, the packets from the key to the last one wanted.
std::int64_t packets_for(const FrameTable& table, std::span<const FrameNumber> clip) {
  std::int64_t total = 0;
  PacketNumber sent = 0;
  for (const FrameNumber frame : clip) {
    const PacketNumber from = std::max(sent, table.gops[table.gop_of(frame)].packet);
    sent = std::max(from, table.packet_of[frame] + 1);
    total += sent - from;
  }
  return total;
}

}  // namespace

FrameNumber cheapest_start(
    const FrameTable& table, Window window,
    const std::function<std::vector<FrameNumber>(FrameNumber)>& starting_at) {
  constexpr std::size_t kFramesTried = 16;
  constexpr std::size_t kGopsEachWay = 4;
  const std::vector<FrameNumber> clip = starting_at(window.ideal);
  // Cost falls as a clip moves earlier, until one of its frames passes a key.
  std::vector<FrameNumber> tried{window.first};
  for (const FrameNumber frame : std::span(clip).first(std::min(clip.size(), kFramesTried))) {
    const std::size_t own = table.gop_of(frame);
    const std::size_t end = std::min(own + kGopsEachWay + 1, table.gops.size());
    for (std::size_t gop = own - std::min(own, kGopsEachWay); gop < end; ++gop) {
      tried.push_back(table.gops[gop].first_frame - (frame - window.ideal));
    }
  }
  std::tuple best{packets_for(table, clip), 0, window.ideal};
  for (const FrameNumber start : tried) {
    if (start < window.first || start > window.last) continue;
    best = std::min(
        best, {packets_for(table, starting_at(start)), std::abs(start - window.ideal), start});
  }
  return std::get<2>(best);
}

std::optional<std::vector<FrameNumber>> cheapest_frames(const FrameTable& table,
                                                        std::span<const Window> windows) {
  const auto reach =
      static_cast<FrameNumber>(std::max<std::size_t>(kMostCandidates / windows.size() / 2, 8));
  // All the distances together weigh less than one packet.
  const double distance_weight = 1 / (static_cast<double>(windows.size()) * (reach + 1));
  std::vector<FrameNumber> firsts;
  std::vector<std::vector<FrameNumber>> came_from;
  std::vector<Candidate> previous;
  for (Window window : windows) {
    window.first = std::max(window.first, window.ideal - reach);
    window.last = std::min(window.last, window.ideal + reach);
    std::vector<Candidate> current = candidates_in(table, window);
    std::vector<FrameNumber>& parents = came_from.emplace_back();
    // A frame is reached either from its key, or by going on from an earlier choice in its GOP.
    Best fresh = firsts.empty() ? Best{0, kNoFrame} : Best{};
    Best going_on;
    std::size_t going_on_key = 0;
    FrameNumber seen = 0;
    for (FrameNumber frame = window.first; frame <= window.last; ++frame) {
      for (; seen < std::ssize(previous) && firsts.back() + seen < frame; ++seen) {
        const Candidate& earlier = previous[seen];
        if (earlier.key != going_on_key) going_on = {};
        going_on_key = earlier.key;
        fresh.offer(earlier.total, firsts.back() + seen);
        going_on.offer(earlier.total - earlier.depth, firsts.back() + seen);
      }
      Candidate& candidate = current[frame - window.first];
      Best best = fresh;
      if (going_on_key == candidate.key) best.offer(going_on.total, going_on.frame);
      candidate.total =
          best.total + candidate.depth + distance_weight * std::abs(frame - window.ideal);
      parents.push_back(best.frame);
    }
    firsts.push_back(window.first);
    previous = std::move(current);
  }

  Best end;
  for (FrameNumber i = 0; i < std::ssize(previous); ++i)
    end.offer(previous[i].total, firsts.back() + i);
  if (end.frame == kNoFrame) return std::nullopt;
  std::vector<FrameNumber> frames(windows.size());
  for (std::size_t i = windows.size(); i-- > 0;) {
    frames[i] = end.frame;
    end.frame = came_from[i][end.frame - firsts[i]];
  }
  return frames;
}

}  // namespace surereel::detail
