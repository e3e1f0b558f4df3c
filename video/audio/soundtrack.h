#pragma once

#include <cmath>
#include <memory>
#include <optional>
#include <vector>

#include "audio/audio_decode.h"
#include "av/mp4_edits.h"

namespace surereel::detail {

/// An audio stream as it is played. FFmpeg cuts every edit of an MP4 but the first at whole
/// packets, which puts the sound out of step, so where there are several they are applied here.
class Soundtrack {
 public:
  /// The demuxer is at the start of the stream, and must outlive this. Times count from
  /// `origin`, which is on the file's clock.
  Soundtrack(av::Demuxer& demuxer, const Options& options, Call& call, double origin = 0);

  /// These are as AudioDecode's.
  [[nodiscard]] std::optional<TimedSound> next(Call& call);
  void move_before(double seconds, Call& call);
  void restart_before(double seconds, std::int64_t offset, Call& call);
  [[nodiscard]] bool lost_its_place() const noexcept { return decode_.lost_its_place(); }
  [[nodiscard]] bool ended_in_damage() const noexcept { return decode_.ended_in_damage(); }

  /// After the end: whether the file stopped early.
  [[nodiscard]] bool truncated() const noexcept { return demuxer_.truncated(); }

 private:
  [[nodiscard]] std::optional<TimedSound> next_edited(Call& call);
  /// Puts the decoder's next sound for this edit in `held_`, or nothing at the media's end.
  void hold_next_of(const av::Edit& edit, Call& call);
  [[nodiscard]] std::optional<TimedSound> held_part_of(const av::Edit& edit);

  const double origin_;
  const std::vector<av::Edit> edits_;
  /// Reads the stream on the media's own clock, if there are edits.
  const std::unique_ptr<av::Demuxer> unedited_;
  av::Demuxer& demuxer_;
  AudioDecode decode_;

  std::size_t current_ = 0;
  /// How far into the current edit the decoder has yet to be moved.
  std::optional<double> pending_offset_ = 0;
  /// Kept across a cut, since the next edit may begin in the same packet.
  std::optional<TimedSound> held_;
  /// Where the samples given so far end, by their count.
  double given_until_ = -HUGE_VAL;
};

}  // namespace surereel::detail
