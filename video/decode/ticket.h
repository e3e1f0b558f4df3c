#pragma once

#include <cstdint>
#include <optional>

#include "av/video_parameters.h"
#include "index/frame_table.h"

namespace surereel::detail {

enum class Expect : std::uint8_t {
  /// It holds no picture to show, so a decoder's complaint says nothing.
  Nothing,
  /// It completes the picture of the packet before.
  SecondField,
  /// It is lost only if the decoder also reported an error.
  Maybe,
  Picture,
};

/// What is known of a packet, kept while it is inside a decoder.
struct Ticket {
  /// Rising. It travels through the decoder as the picture's tag.
  std::int64_t number = 0;
  std::int64_t pts = kNoTime;
  std::int64_t dts = kNoTime;
  std::int64_t duration = 0;
  /// As `PacketFacts::rank`.
  std::optional<std::int64_t> rank{};
  Expect expect = Expect::Maybe;
  /// Damage stops here.
  bool entry = false;
  /// Damage to it goes no further.
  bool disposable = false;
  /// An edit list leaves its picture out.
  bool hidden = false;
  /// Its container, its headers or its decoder found fault with it.
  bool flawed = false;
  /// It may be predicted from pictures that came before its decoder's first packet.
  bool unfounded = false;
  /// Its pts is its dts, which is wrong if it is shown out of turn.
  bool timed_as_decoded = false;
  /// So it was, and it has been given another packet's pts.
  bool retimed = false;
  Presentation presentation{};

  /// By the bitstream's account, or failing that the container's.
  [[nodiscard]] bool is_shown_before(const Ticket& other) const {
    if (rank && other.rank && *rank != *other.rank) return *rank < *other.rank;
    const bool timed = !(rank && other.rank) && pts != kNoTime && other.pts != kNoTime;
    return timed && pts != other.pts ? pts < other.pts : number < other.number;
  }
};

enum class Fate : std::uint8_t { Sound, Damaged, Lost };

struct Verdict {
  Ticket ticket;
  Fate fate = Fate::Sound;
};

}  // namespace surereel::detail
