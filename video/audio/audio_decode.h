#pragma once

#include <optional>

#include "audio/audio_clock.h"
#include "av/demuxer.h"

namespace surereel::detail {

/// What one packet decodes to.
struct TimedSound {
  av::FramePtr frame;
  double time = 0;
  /// Whether it starts just where the last one ended.
  bool follows_on = false;
  /// It is damaged, or samples were lost just before it.
  bool damaged = false;

  [[nodiscard]] double duration() const {
    return static_cast<double>(frame->nb_samples) / frame->sample_rate;
  }
  [[nodiscard]] double end() const { return time + duration(); }
};

/// Less than this decodes in a few milliseconds, and is then exact.
inline constexpr double kShortestJumpSeconds = 10;

/// Decodes an audio stream forward. The demuxer must outlive it.
class AudioDecode {
 public:
  /// The demuxer is at the start of the stream.
  AudioDecode(av::Demuxer& demuxer, const std::string& source);

  /// Empty at the end.
  [[nodiscard]] std::optional<TimedSound> next(Call& call);
  /// Goes to some place from which the decoder will have settled by this time, which is the
  /// present place if that is near.
  void move_before(double seconds, Call& call);
  /// Likewise, but what it gives then depends on nothing that it did before, and it decodes no more
  /// than a few seconds to get there. `offset` is a byte a little earlier in the file, or -1.
  void restart_before(double seconds, std::int64_t offset, Call& call);

  /// After a failed call: whether it has to be moved before it can go on.
  [[nodiscard]] bool lost_its_place() const noexcept { return lost_its_place_; }
  /// Whether the last packets gave no sound because they are damaged.
  [[nodiscard]] bool ended_in_damage() const noexcept { return ended_ && lost_samples_; }

 private:
  void restart(const std::string& source);
  [[nodiscard]] double stream_start() const;
  bool jump_to(double seconds, std::int64_t offset, Call& call);
  /// Counts packets without decoding them, and gives the clock to go on with. Empty if they have
  /// no times.
  std::optional<AudioClock> pass_over(double seconds, Call& call);
  void feed(Call& call);

  av::Demuxer& demuxer_;
  av::CodecContextPtr context_;
  av::PacketPtr packet_ = av::make_packet();
  AudioClock clock_;
  /// The time of the last sound given since the start or a jump.
  std::optional<double> reached_;
  bool jumped_ = false;
  /// A read or a move failed where the demuxer cannot find its place again by itself.
  bool lost_its_place_ = false;
  bool draining_ = false;
  bool ended_ = false;
  bool lost_samples_ = false;
};

}  // namespace surereel::detail
