#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "index/frame_table.h"

namespace surereel::detail {

/// How far a decoder has got.
struct Position {
  /// The first frame that it can still give.
  FrameNumber next_frame = 0;
  PacketNumber next_packet = 0;
  /// It takes no more packets, so it can give only the frames of those it has had.
  bool draining = false;
};

/// One unbroken run of decoding.
struct Step {
  /// Where it starts, or empty to go on from the decoder's position.
  std::optional<Key> entry;
  PacketNumber first_packet = 0;
  /// The last packet that any of the frames needs.
  PacketNumber last_packet = 0;
  /// Rising.
  std::vector<FrameNumber> frames;

  [[nodiscard]] std::int64_t cost() const;
};

struct PlanOptions {
  /// A decoder that the first step may go on with.
  std::optional<Position> position{};
  /// Given a key's place in the table; with none, every key is trusted.
  std::function<bool(std::size_t)> trusts_key{};
  /// How many trusted keys to pass over before starting, after a doubtful result.
  int keys_back = 0;
  /// Join steps that touch, so that a decoder with threads of its own is kept busy.
  bool join_adjacent = false;
};

/// The runs of decoding that give these frames, which must be rising. No packet is in two steps.
[[nodiscard]] std::vector<Step> plan_steps(const FrameTable& table,
                                           std::span<const FrameNumber> frames,
                                           const PlanOptions& options = {});

/// Whether `threads` decoders of one thread each would finish sooner than one with all of them.
[[nodiscard]] bool splits_well(std::span<const Step> steps, int threads);

}  // namespace surereel::detail
