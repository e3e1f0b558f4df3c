#include "audio/audio_resampler.h"

#include <fmt/core.h>

#include "audio/channel_mix.h"
#include "surereel/error.h"

namespace surereel::detail {

bool AudioResampler::continues(const AVFrame& frame) const {
  return !context_ || av::audio_format_of(frame) == input_;
}

SampleRun AudioResampler::convert(const AVFrame& frame, int silence) {
  if (!context_ || !continues(frame)) {
    input_ = av::audio_format_of(frame);
    // The filter's length, and the output of one packet, grow with the ratio of the rates.
    constexpr double kWidestRatio = 1024;
    const double ratio = static_cast<double>(input_.sample_rate) / output_.sample_rate;
    const bool sane = ratio <= kWidestRatio && ratio >= 1 / kWidestRatio &&
                      input_.channels <= av::kMostChannels && output_.channels <= av::kMostChannels;
    const bool own_mix = sane && mixing_ == Mixing::Level;
    const av::MixMatrix matrix = own_mix ? mix_matrix(input_, output_) : av::MixMatrix();
    // With no matrix of ours, each channel stays itself, whatever its speaker.
    av::AudioFormat from = input_;
    if (own_mix && matrix.empty()) from.layout = output_.layout;
    context_ = sane ? av::make_resampler(from, output_, matrix) : nullptr;
  }
  if (!context_) {
    throw UnsupportedError(
        source_,
        fmt::format("its audio of {} channels at {} Hz cannot become {} channels at {} Hz",
                    input_.channels, input_.sample_rate, output_.channels, output_.sample_rate));
  }
  if (swr_inject_silence(context_.get(), silence) < 0) throw std::bad_alloc();
  return run(const_cast<const std::uint8_t**>(frame.extended_data), frame.nb_samples);
}

SampleRun AudioResampler::drain() {
  if (!context_) return {};
  const SampleRun rest = run(nullptr, 0);
  context_.reset();
  return rest;
}

SampleRun AudioResampler::run(const std::uint8_t** samples, int count) {
  const int room = swr_get_out_samples(context_.get(), count);
  if (room < 0) throw std::bad_alloc();
  // Whole cache lines, since libswresample's fast paths want aligned planes.
  const std::size_t stride = (static_cast<std::size_t>(room) + 16) / 16 * 16;
  buffer_.resize(stride * output_.channels);
  SampleRun result;
  for (int c = 0; c < output_.channels; ++c) result.planes[c] = buffer_.data() + c * stride;
  result.count = swr_convert(context_.get(), reinterpret_cast<std::uint8_t**>(result.planes.data()),
                             room, samples, count);
  if (result.count < 0) throw std::bad_alloc();
  return result;
}

}  // namespace surereel::detail
