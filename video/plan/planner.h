#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "base/byte_extent.h"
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

/// What the planner knows of a stream.
struct PlannedStream {
  const FrameTable* table = nullptr;
  /// A decoder that the first step may go on with.
  std::optional<Position> position{};
  /// Given a GOP's place in the table; with none, every GOP is trusted.
  std::function<bool(std::size_t)> trusts_gop{};
};

/// A picture, and its place among the frames that were asked for.
struct Fill {
  FrameNumber frame = 0;
  std::size_t want = 0;
};

/// One unbroken run of decoding: a GOP, or several where the frames of one need the one before.
struct Step {
  /// The GOP at which it starts, or empty to go on from the decoder's position.
  std::optional<std::size_t> gop;
  PacketNumber first_packet = 0;
  /// The last packet that any of the frames needs.
  PacketNumber last_packet = 0;
  /// Empty where the container gives no offsets.
  ByteExtent bytes{};
  /// In the order of their frames.
  std::vector<Fill> fills{};

  [[nodiscard]] std::int64_t cost() const;
  /// Those of one frame, which may be none.
  [[nodiscard]] std::span<const Fill> fills_of(FrameNumber frame) const;
};

struct PlanOptions {
  /// How many trusted GOPs to pass over before starting, after a doubtful result.
  int gops_back = 0;
  /// Join steps that touch, so that a decoder with threads of its own is kept busy.
  bool join_adjacent = false;
};

/// The runs of decoding that give these frames, which may repeat and come in any order. The steps
/// are in the order of their packets, and no packet is in two of them.
[[nodiscard]] std::vector<Step> plan_steps(const PlannedStream& stream,
                                           std::span<const FrameNumber> frames,
                                           const PlanOptions& options = {});

/// Whether `threads` decoders of one thread each would finish sooner than one with all of them.
[[nodiscard]] bool splits_well(std::span<const Step> steps, int threads);

}  // namespace surereel::detail
