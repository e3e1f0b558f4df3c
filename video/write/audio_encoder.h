#pragma once

#include <cstdint>
#include <vector>

#include "write/muxer.h"
#include "write/sound_choice.h"

namespace surereel::detail {

/// Turns float samples into one stream of a file, in frames of the size that the codec wants.
class AudioEncoder {
 public:
  AudioEncoder(Muxer& muxer, int sample_rate, int channels, const SoundEncoding& encoding,
               Call& call);

  /// Before the first write: when the sound begins, in samples.
  void start_at(std::int64_t sample) { sent_ = sample; }
  /// The samples [first, last) of (channels, samples) float32.
  void write(const Tensor& samples, std::int64_t first, std::int64_t last, Call& call);
  void finish(Call& call);

 private:
  void send_pending(Call& call);
  void send(const AVFrame* frame, Call& call);

  Muxer& muxer_;
  int channels_;
  std::uint64_t layout_;
  OutputStream output_;
  av::ResamplerPtr converter_;
  std::size_t frame_values_;
  /// Interleaved, and less than one frame between calls.
  std::vector<float> pending_;
  std::int64_t sent_ = 0;
};

}  // namespace surereel::detail
