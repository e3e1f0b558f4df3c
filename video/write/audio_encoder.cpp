#include "write/audio_encoder.h"

#include <fmt/ranges.h>

#include <cmath>
#include <stdexcept>

#include "av/resampler.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

void require_sample_rate(const AVCodec& codec, int sample_rate) {
  const int* const first = av::inputs_of(codec).sample_rates;
  if (first == nullptr) return;
  const int* rate = first;
  for (; *rate != 0; ++rate) {
    if (*rate == sample_rate) return;
  }
  throw std::invalid_argument(fmt::format("{} cannot write {} samples a second; it takes {}",
                                          codec.name, sample_rate, fmt::join(first, rate, ", ")));
}

/// An encoder's first is often its coarsest: WavPack's has 8 bits.
AVSampleFormat finest_sample_format(const AVCodec& codec) {
  const AVSampleFormat* const formats = av::inputs_of(codec).sample_formats;
  if (formats == nullptr) return AV_SAMPLE_FMT_FLTP;
  for (const AVSampleFormat wanted : {AV_SAMPLE_FMT_FLT, AV_SAMPLE_FMT_S32, AV_SAMPLE_FMT_S16}) {
    for (const AVSampleFormat* format = formats; *format != AV_SAMPLE_FMT_NONE; ++format) {
      if (av_get_packed_sample_fmt(*format) == wanted) return *format;
    }
  }
  return formats[0];
}

}  // namespace

AudioEncoder::AudioEncoder(Muxer& muxer, int sample_rate, int channels,
                           const SoundEncoding& encoding, Call& call)
    : muxer_(muxer), channels_(channels), layout_(encoding.layout) {
  const AVCodec& codec = *encoding.codec;
  require_sample_rate(codec, sample_rate);
  av::CodecContextPtr encoder = muxer.make_encoder(codec);
  encoder->sample_fmt = finest_sample_format(codec);
  encoder->sample_rate = sample_rate;
  encoder->time_base = {1, sample_rate};
  av::set_layout(*encoder, layout_, channels);
  output_ = muxer.add_stream(std::move(encoder), encoding.options,
                             fmt::format("{} channels at {} Hz", channels, sample_rate), call);
  converter_ = av::make_resampler({sample_rate, channels, 0, AV_SAMPLE_FMT_FLT},
                                  {sample_rate, channels, 0, output_.encoder->sample_fmt});
  if (!converter_) throw UnsupportedError(call.source(), "FFmpeg cannot convert these samples");
  constexpr int kAnyFrameSize = 1024;
  const int frame_size = output_.encoder->frame_size;
  frame_values_ = static_cast<std::size_t>(frame_size > 0 ? frame_size : kAnyFrameSize) * channels;
}

void AudioEncoder::write(const Tensor& samples, std::int64_t first, std::int64_t last, Call& call) {
  const Shape& strides = samples.strides();
  for (std::int64_t i = first; i < last; ++i) {
    for (int c = 0; c < channels_; ++c) {
      const float value = samples.data_as<float>()[c * strides[0] + i * strides[1]];
      if (!std::isfinite(value)) throw std::invalid_argument("the audio holds NaN or infinity");
      pending_.push_back(value);
    }
    if (pending_.size() == frame_values_) send_pending(call);
  }
}

void AudioEncoder::send_pending(Call& call) {
  const av::FramePtr frame = av::make_frame();
  frame->format = output_.encoder->sample_fmt;
  frame->sample_rate = output_.encoder->sample_rate;
  frame->nb_samples = static_cast<int>(pending_.size() / channels_);
  frame->pts = sent_;
  av::set_layout(*frame, layout_, channels_);
  if (av_frame_get_buffer(frame.get(), 0) < 0) throw std::bad_alloc();
  const auto* from = reinterpret_cast<const std::uint8_t*>(pending_.data());
  const int count = frame->nb_samples;
  if (swr_convert(converter_.get(), frame->extended_data, count, &from, count) != count) {
    throw std::bad_alloc();
  }
  sent_ += count;
  pending_.clear();
  send(frame.get(), call);
}

void AudioEncoder::send(const AVFrame* frame, Call& call) {
  encode(*output_.encoder, frame, call.source(), [&](av::PacketPtr packet) {
    muxer_.write(*packet, output_.encoder->time_base, *output_.stream, call);
  });
  call.check();
}

void AudioEncoder::finish(Call& call) {
  pending_.resize(pending_.size() / channels_ * channels_);
  if (!pending_.empty()) send_pending(call);
  send(nullptr, call);
}

}  // namespace surereel::detail
