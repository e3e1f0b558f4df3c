#pragma once

#include <memory>
#include <optional>

#include "audio/soundtrack.h"
#include "av/resampler.h"
#include "base/file_warnings.h"
#include "surereel/audio.h"

namespace surereel::detail {

struct AudioRange {
  Audio audio;
  /// Whether the read came to where the file stops early.
  bool truncated = false;
};

/// Reads ranges of an audio stream. Each is the same whatever was read before it.
class AudioRangeReader {
 public:
  /// The demuxer is at the start of the stream. It and the options must outlive this. Times
  /// count from `origin`, as a Soundtrack's.
  AudioRangeReader(av::Demuxer& demuxer, const Options& options, Call& call, double origin = 0);

  /// `other_bytes` is what the rest of the result takes of `byte_limit`. `offset` is a byte some
  /// seconds before the range, which helps where a container cannot seek by time.
  [[nodiscard]] AudioRange read(const AudioRequest& request, double other_bytes, Call& call,
                                std::int64_t offset = -1);
  /// The time of the stream's first sample, if it has one.
  [[nodiscard]] std::optional<double> start() const {
    return beginning_ ? std::optional(beginning_->time) : std::nullopt;
  }

 private:
  /// What the stream's first sound says.
  struct Beginning {
    av::AudioFormat format;
    double time;
    int samples;
  };

  /// Of the sample with which this sound starts, counting in its own rate from the beginning.
  [[nodiscard]] std::int64_t number_of(const TimedSound& sound, const Beginning& beginning) const;
  /// The seconds that its packets state, counted without decoding and no further than `enough`.
  [[nodiscard]] double measure(double enough, Call& call) const;

  av::Demuxer& demuxer_;
  const Options& options_;
  Soundtrack soundtrack_;
  FileWarnings warnings_;
  std::optional<Beginning> beginning_;
  /// The first sound, until a read takes it.
  std::optional<TimedSound> first_;
};

}  // namespace surereel::detail
