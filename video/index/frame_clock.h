#pragma once

// Note: the times of frames
//
// A frame has its packet's pts wherever that is usable. Three kinds of file need more:
//
// - AVI and program streams give only a dts. The picture that is shown i-th takes the dts of the
//   packet that is sent (i + delay)-th, which is when a decoder would give it.
// - A muxer that was given a bare stream writes pts in decoding order, so I0 P1 B2 is shown as
//   I0 B2 P1. They are the right times on the wrong pictures, and are handed round: I0 B1 P2.
// - Times may fall at a join. After a short overlap the late frames take the last time, as in a
//   player. After a restart of the clock, the gaps between the file's times are kept.
//
// Invariant: a reading depends only on the packets, and on the order in which their pictures are
// shown. No decoder has a say, so a scan of the headers and a read on any threads agree.

#include <cstdint>
#include <deque>
#include <optional>

#include "index/frame_table.h"
#include "surereel/info.h"

namespace surereel::detail {

/// FFmpeg's own guess, 25 frames a second, for a stream that gives no hint.
inline constexpr double kFallbackFrameDuration = 0.04;

[[nodiscard]] inline double to_seconds(std::int64_t ticks, Rational time_base) {
  return static_cast<double>(ticks) * time_base.numerator / time_base.denominator;
}

/// When a packet's picture is shown.
struct PacketTimes {
  /// Rising, in decoding order.
  std::int64_t number = 0;
  std::int64_t pts = kNoTime;
  std::int64_t dts = kNoTime;
  std::int64_t duration = 0;
  /// These two are as in `PacketFacts`.
  std::optional<std::int64_t> rank{};
  bool entry = false;

  /// By the bitstream's account, or failing that the container's.
  [[nodiscard]] bool is_shown_before(const PacketTimes& other) const {
    if (rank && other.rank && *rank != *other.rank) return *rank < *other.rank;
    const bool timed = !(rank && other.rank) && pts != kNoTime && other.pts != kNoTime;
    return timed && pts != other.pts ? pts < other.pts : number < other.number;
  }
};

/// Gives each frame of a stream a time that never falls.
class FrameClock {
 public:
  /// In seconds. A longer fall of the times is a restart of the clock.
  static constexpr double kLongestOverlap = 0.5;

  struct Reading {
    double time;
    double duration;
  };

  struct Stream {
    Rational time_base;
    std::optional<double> fps{};
    /// How many pictures a decoder holds back. With none, a frame's dts is its own.
    std::optional<int> delay{};
    /// Its container has no pts, so any that a packet has is FFmpeg's guess.
    bool lacks_pts = false;
    /// Its container lets the clock start again, so that even a short fall is no overlap.
    bool may_restart = true;
  };

  explicit FrameClock(const Stream& stream) : stream_(stream) {}

  /// For each packet that holds a picture to show, in decoding order.
  void sent(const PacketTimes& packet);
  /// Whether enough packets have been sent to time this picture, if there are any more.
  [[nodiscard]] bool can_time(const PacketTimes& picture) const;
  /// For each picture, in display order. A lost one's place is only a guess, so its pts has no say
  /// in the times of others, and the next reading may be earlier.
  Reading next(PacketTimes picture, bool lost = false);
  [[nodiscard]] bool repaired() const noexcept { return retimed_ || state_.repaired; }
  /// Whether a time has been out of turn. From then on, readings depend on where counting began.
  [[nodiscard]] bool has_fallen() const noexcept { return state_.fallen; }

 private:
  struct Sent : PacketTimes {
    /// The container gave it an earlier pts than the packet before.
    bool reordered = false;
    bool shown = false;
  };
  struct State {
    std::optional<Reading> last;
    std::int64_t last_pts = kNoTime;
    std::int64_t last_dts = kNoTime;
    /// How many more times the pts fell than the dts did.
    std::int64_t pts_faults = 0;
    /// The file's time for the last frame, if that was too early to use, and what was added to it.
    std::optional<double> rejected;
    double offset = 0;
    bool repaired = false;
    bool fallen = false;
  };

  /// A place in `sent_`, which is its size if the packet is not there.
  [[nodiscard]] std::int64_t place_of(const PacketTimes& picture) const;
  /// How many of the packets just after this place are shown before it.
  [[nodiscard]] std::int64_t leading_count(std::int64_t place) const;
  /// The place in `sent_` of the packet that is sent in the turn in which this one is shown.
  [[nodiscard]] std::int64_t turn_of(std::int64_t place) const;
  [[nodiscard]] std::int64_t dts_at(std::int64_t place) const;
  [[nodiscard]] bool states_order_near(std::int64_t place) const;
  void hand_round_pts(std::int64_t place);
  Reading read(State& state, const PacketTimes& picture, std::int64_t delayed_dts) const;

  Stream stream_;
  std::deque<Sent> sent_;
  std::int64_t last_sent_pts_ = kNoTime;
  std::optional<std::int64_t> last_turn_;
  State state_;
  bool retimed_ = false;
};

}  // namespace surereel::detail
