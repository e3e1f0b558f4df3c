#pragma once

#include <optional>

#include "audio/audio_resampler.h"
#include "audio/soundtrack.h"
#include "base/file_warnings.h"
#include "tools/copy/settings.h"
#include "write/audio_encoder.h"

namespace surereel::detail {

/// Encodes a stretch of sound again, each sample at its time. Gaps become silence.
class SoundCopier {
 public:
  /// Takes the source's times [origin, end), and moves `origin` to 0. The demuxer is at the start
  /// of an audio stream. It and the options must outlive this.
  SoundCopier(av::Demuxer& demuxer, double origin, double end, const Options& options, Call& call);

  /// Adds its stream, unless the stretch has no sound.
  void open(Muxer& muxer, Purpose purpose, const CopyOptions& copy, Call& call);
  /// Up to a time of the copy's.
  void write_until(double seconds, Call& call);
  void finish(Call& call);

 private:
  void read_next(Call& call);
  [[nodiscard]] std::int64_t sample_at(double source_seconds) const;
  void put(const SampleRun& run, Call& call);

  double origin_;
  double end_;
  Soundtrack soundtrack_;
  FileWarnings warnings_;
  std::optional<TimedSound> next_;
  av::AudioFormat format_;
  std::optional<AudioResampler> resampler_;
  std::optional<AudioEncoder> encoder_;
  /// On the copy's clock: where the resampler's next sample belongs, and the encoder's.
  std::int64_t position_ = 0;
  std::int64_t written_ = 0;
  std::int64_t silent_ = 0;
};

}  // namespace surereel::detail
