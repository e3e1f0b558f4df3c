#pragma once

#include <array>
#include <string>
#include <vector>

#include "av/resampler.h"
#include "surereel/audio.h"

namespace surereel::detail {

/// Float samples that stay valid until their resampler is used again.
struct SampleRun {
  /// One for each channel, or only the first if they are interleaved.
  std::array<float*, av::kMostChannels> planes{};
  int count = 0;
};

/// Turns decoded audio into floats of one rate and layout.
class AudioResampler {
 public:
  /// `output` is planar or interleaved float. `source` must outlive it.
  AudioResampler(av::AudioFormat output, const std::string& source, Mixing mixing = Mixing::Level)
      : output_(std::move(output)), source_(source), mixing_(mixing) {}

  /// False if the stream's format changes here, so that it must be drained first.
  [[nodiscard]] bool continues(const AVFrame& frame) const;
  /// `silence` is so many samples of the frame's rate to put before it.
  [[nodiscard]] SampleRun convert(const AVFrame& frame, int silence = 0);
  /// Gives what the filter still holds, and starts afresh.
  [[nodiscard]] SampleRun drain();

 private:
  SampleRun run(const std::uint8_t** samples, int count);

  av::AudioFormat output_;
  const std::string& source_;
  Mixing mixing_;
  av::AudioFormat input_;
  av::ResamplerPtr context_;
  std::vector<float> buffer_;
};

}  // namespace surereel::detail
