#include "tools/copy/sound_copier.h"

#include <algorithm>
#include <cmath>

#include "audio/sample_window.h"
#include "surereel/error.h"
#include "write/encoder_choice.h"

namespace surereel::detail {
namespace {

/// AAC and Opus have no usual layout for more.
constexpr int kMostKeptChannels = 8;
constexpr int kKeptBitsPerChannel = 96'000;

/// The lowest that loses nothing, or else the highest.
int nearest_sample_rate(const AVCodec& encoder, int wanted) {
  const int* rate = av::inputs_of(encoder).sample_rates;
  if (rate == nullptr) return wanted;
  const auto distance = [&](int other) {
    return std::pair(other < wanted, std::abs(other - wanted));
  };
  int best = *rate;
  for (; *rate != 0; ++rate) best = std::ranges::min(best, *rate, {}, distance);
  return best;
}

Tensor view_of_samples(float* samples, Shape shape, Shape strides) {
  return {{std::shared_ptr<void>(), samples}, DType::Float32, std::move(shape), std::move(strides)};
}

}  // namespace

SoundCopier::SoundCopier(av::Demuxer& demuxer, double origin, double end, const Options& options,
                         Call& call)
    : origin_(origin), end_(end), soundtrack_(demuxer, options, call), warnings_(options) {
  // A lapped transform needs what came just before, and a container's times are rounded.
  constexpr double kLeadIn = 0.1;
  if (origin > kLeadIn) soundtrack_.move_before(origin - kLeadIn, call);
  read_next(call);
}

void SoundCopier::read_next(Call& call) {
  do {
    next_ = soundtrack_.next(call);
  } while (next_ && next_->end() <= origin_);
  if (!next_ && soundtrack_.ended_in_damage() && !soundtrack_.truncated()) {
    warnings_.report_audio_damage(std::nullopt, call);
  }
  if (next_ && next_->time >= end_) next_.reset();
  if (next_ && next_->damaged) warnings_.report_audio_damage(next_->time, call);
}

std::int64_t SoundCopier::sample_at(double source_seconds) const {
  return std::llround(std::min((source_seconds - origin_) * format_.sample_rate, 0x1p60));
}

void SoundCopier::open(Muxer& muxer, Purpose purpose, const CopyOptions& copy, Call& call) {
  if (!next_) return;
  const bool webm = std::string_view(muxer.container().name) == "webm";
  const AVCodec& codec =
      choose_encoder(webm ? "" : "aac", AVMEDIA_TYPE_AUDIO, muxer.container(), call);
  const av::AudioFormat own = av::audio_format_of(*next_->frame);
  format_ = {copy.sample_rate.value_or(nearest_sample_rate(codec, own.sample_rate)),
             copy.channels.value_or(own.channels > kMostKeptChannels ? 2 : own.channels), 0,
             AV_SAMPLE_FMT_FLT};
  Encoding encoding{codec.name};
  if (purpose == Purpose::Keeping) {
    encoding.options["b"] = std::to_string(kKeptBitsPerChannel * format_.channels);
  } else if (!webm) {
    encoding.options["aac_coder"] = "fast";
  }
  resampler_.emplace(format_, call.source());
  encoder_.emplace(muxer, format_.sample_rate, format_.channels, encoding, call);
  position_ = sample_at(next_->time);
  written_ = std::max<std::int64_t>(position_, 0);
  encoder_->start_at(written_);
}

void SoundCopier::put(const SampleRun& run, Call& call) {
  const std::int64_t first = std::exchange(position_, position_ + run.count);
  const std::int64_t last = std::min(position_, sample_at(end_));
  if (run.count == 0 || last <= written_) return;
  if (const std::int64_t gap = std::min(first, last) - written_; gap > 0) {
    if ((silent_ += gap) > SampleWindow::kMostSilentSeconds * format_.sample_rate) {
      throw LimitError(call.source(), "its sound has more than an hour of gaps; copy it without");
    }
    float zero = 0;
    encoder_->write(view_of_samples(&zero, {format_.channels, gap}, {0, 0}), 0, gap, call);
    written_ += gap;
  }
  encoder_->write(
      view_of_samples(run.planes[0], {format_.channels, run.count}, {1, format_.channels}),
      written_ - first, last - first, call);
  written_ = last;
}

void SoundCopier::write_until(double seconds, Call& call) {
  for (; next_ && next_->time - origin_ < seconds; read_next(call)) {
    if (!next_->follows_on || !resampler_->continues(*next_->frame)) {
      put(resampler_->drain(), call);
      position_ = sample_at(next_->time);
    }
    put(resampler_->convert(*next_->frame), call);
  }
}

void SoundCopier::finish(Call& call) {
  if (!encoder_) return;
  write_until(HUGE_VAL, call);
  put(resampler_->drain(), call);
  encoder_->finish(call);
}

}  // namespace surereel::detail
