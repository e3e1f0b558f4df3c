#pragma once

#include <cmath>
#include <optional>

#include "write/audio_encoder.h"
#include "write/sound_source.h"

namespace surereel::detail {

/// Samples that the caller hands over.
class GivenSound final : public SoundSource {
 public:
  /// They begin at `start`, in seconds. The options have a sample rate, and must outlive it.
  GivenSound(int channels, const WriterOptions& options, double start)
      : format_{options.sample_rate.value_or(0), channels}, options_(options), start_(start) {}

  void open(Muxer& muxer, Call& call) override {
    const SoundNeeds needs{
        .asked = options_.audio, .sound = format_, .lossless = options_.lossless};
    encoder_ =
        std::make_unique<AudioEncoder>(muxer, format_.sample_rate, format_.channels,
                                       choose_sound_encoding(needs, muxer.container(), call), call);
    encoder_->start_at(std::llround(start_ * format_.sample_rate));
  }
  /// (channels, samples) float32.
  void write(const Tensor& samples, Call& call) {
    encoder_->write(samples, 0, samples.shape()[1], call);
  }
  void flush(Call& call) override { encoder_->finish(call); }

 private:
  av::AudioFormat format_;
  const WriterOptions& options_;
  double start_;
  std::unique_ptr<AudioEncoder> encoder_;
};

}  // namespace surereel::detail
