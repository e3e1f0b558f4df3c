#include "write/sound_copier.h"

#include <algorithm>
#include <cmath>

#include "audio/sample_window.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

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

SoundCopier::SoundCopier(std::unique_ptr<av::Demuxer> demuxer, const SoundSpan& span,
                         SoundSettings settings, const Options& options, Call& call)
    : CarriedSound(std::move(demuxer), span, options),
      settings_(std::move(settings)),
      soundtrack_(*demuxer_, options, call) {
  // A lapped transform needs what came just before, and a container's times are rounded.
  constexpr double kLeadIn = 0.1;
  soundtrack_.move_before(span.start - kLeadIn, call);
  read_next(call);
}

void SoundCopier::read_next(Call& call) {
  next_.reset();
  std::optional<TimedSound> sound;
  do {
    sound = soundtrack_.next(call);
  } while (sound && sound->end() <= span_.start);
  next_ = std::move(sound);
  ended_ = !next_;
  if (next_) reached_ = next_->end();
}

std::int64_t SoundCopier::sample_at(double source_seconds) const {
  return std::llround(std::min((source_seconds - span_.origin) * format_.sample_rate, 0x1p60));
}

void SoundCopier::open(Muxer& muxer, Call& call) {
  if (!next_ || next_->time >= span_.end) return;
  format_ = av::audio_format_of(*next_->frame);
  if (settings_.channels.value_or(format_.channels) != format_.channels) {
    format_ = {format_.sample_rate, *settings_.channels};
  }
  const AVCodecID source = demuxer_->stream().codecpar->codec_id;
  SoundEncoding encoding = choose_sound_encoding(
      {settings_.encoding, format_, /*prefers_aac=*/true, /*lossless=*/settings_.lossless, source},
      muxer.container(), call);
  const AVCodec& codec = *encoding.codec;
  format_ = {settings_.sample_rate.value_or(nearest_sample_rate(codec, format_.sample_rate)),
             format_.channels, format_.layout, AV_SAMPLE_FMT_FLT};
  constexpr int kKeptBitsPerChannel = 96'000;
  if (settings_.quick && codec.id == AV_CODEC_ID_AAC) {
    encoding.options.emplace("aac_coder", "fast");
  } else if (!settings_.quick && (codec.id == AV_CODEC_ID_AAC || codec.id == AV_CODEC_ID_OPUS)) {
    encoding.options.emplace("b", std::to_string(kKeptBitsPerChannel * format_.channels));
  }
  resampler_.emplace(format_, call.source());
  encoder_.emplace(muxer, format_.sample_rate, format_.channels, encoding, call);
  position_ = sample_at(next_->time);
  written_ = std::max(position_, sample_at(span_.start));
  encoder_->start_at(written_);
}

void SoundCopier::put(const SampleRun& run, Call& call) {
  const std::int64_t first = std::exchange(position_, position_ + run.count);
  const std::int64_t last = std::min(position_, sample_at(span_.end));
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

void SoundCopier::copy_next(Call& call) {
  if (next_->damaged) report_damage(next_->time, call);
  if (!next_->follows_on || !resampler_->continues(*next_->frame)) {
    put(resampler_->drain(), call);
    position_ = sample_at(next_->time);
  }
  put(resampler_->convert(*next_->frame), call);
  read_next(call);
}

void SoundCopier::write_until(double seconds, Call& call) {
  while (encoder_ && next_ && next_->end() - span_.origin <= seconds) copy_next(call);
}

void SoundCopier::write_rest(double end, Call& call) {
  span_.end = std::min(span_.end, span_.origin + end);
  while (encoder_ && next_ && next_->time < span_.end) copy_next(call);
  if (encoder_) put(resampler_->drain(), call);
  if (!ended_ || reached_ >= span_.end) return;
  if (soundtrack_.truncated()) {
    report_early_end(call);
  } else if (soundtrack_.ended_in_damage()) {
    report_damage(std::nullopt, call);
  }
}

void SoundCopier::flush(Call& call) {
  if (encoder_) encoder_->finish(call);
}

}  // namespace surereel::detail
