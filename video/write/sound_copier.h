#pragma once

#include <optional>

#include "audio/audio_resampler.h"
#include "audio/soundtrack.h"
#include "write/audio_encoder.h"
#include "write/carried_sound.h"

namespace surereel::detail {

/// Encodes a stretch of sound again, each sample at its time. Gaps become silence.
class SoundCopier final : public CarriedSound {
 public:
  /// The demuxer is at the start of an audio stream.
  SoundCopier(std::unique_ptr<av::Demuxer> demuxer, const SoundSpan& span, SoundSettings settings,
              const Options& options, Call& call);

  void open(Muxer& muxer, Call& call) override;
  void write_until(double seconds, Call& call) override;
  void write_rest(double end, Call& call) override;
  void flush(Call& call) override;

 private:
  void read_next(Call& call);
  void copy_next(Call& call);
  [[nodiscard]] std::int64_t sample_at(double source_seconds) const;
  void put(const SampleRun& run, Call& call);

  SoundSettings settings_;
  Soundtrack soundtrack_;
  std::optional<TimedSound> next_;
  /// Whether the stream has ended, and how far it came.
  bool ended_ = false;
  double reached_ = -HUGE_VAL;
  av::AudioFormat format_;
  std::optional<AudioResampler> resampler_;
  std::optional<AudioEncoder> encoder_;
  /// On the copy's clock: where the resampler's next sample belongs, and the encoder's.
  std::int64_t position_ = 0;
  std::int64_t written_ = 0;
  std::int64_t silent_ = 0;
};

}  // namespace surereel::detail
