#include "audio/audio_range.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "audio/sample_window.h"

namespace surereel::detail {
namespace {

av::AudioFormat format_asked_for(av::AudioFormat format, const AudioRequest& request) {
  if (request.channels.value_or(format.channels) != format.channels) {
    format = {format.sample_rate, *request.channels};
  }
  format.sample_rate = request.sample_rate.value_or(format.sample_rate);
  format.sample_format = AV_SAMPLE_FMT_FLTP;
  return format;
}

/// For a stream that holds no sound.
Audio no_audio(const AVCodecParameters& header, const AudioRequest& request) {
  const av::AudioFormat format =
      format_asked_for({header.sample_rate, std::max(av::channel_count(header), 1)}, request);
  return {Tensor::empty(DType::Float32, {format.channels, 0}), format.sample_rate};
}

}  // namespace

AudioRangeReader::AudioRangeReader(av::Demuxer& demuxer, const Options& options, Call& call,
                                   double origin)
    : demuxer_(demuxer),
      options_(options),
      soundtrack_(demuxer, options, call, origin),
      warnings_(options),
      first_(soundtrack_.next(call)) {
  if (!first_) return;
  beginning_ = {av::audio_format_of(*first_->frame), first_->time, first_->frame->nb_samples};
}

std::int64_t AudioRangeReader::number_of(const TimedSound& sound,
                                         const Beginning& beginning) const {
  const double rate = sound.frame->sample_rate;
  const double stated = std::clamp((sound.time - beginning.time) * rate, 0.0, 0x1p40);
  // A coarse clock rounds its times. Packets are mostly of one length, which puts that right.
  const double length = sound.frame->nb_samples;
  const double counted =
      beginning.samples + std::round((stated - beginning.samples) / length) * length;
  const double tick = av_q2d(demuxer_.stream().time_base) * rate;
  return std::llround(std::abs(counted - stated) < tick - 0.5 ? counted : stated);
}

double AudioRangeReader::measure(double enough, Call& call) const {
  av::Demuxer packets(demuxer_.input(), demuxer_.choice(), av::Probing::IfNeeded,
                      options_.pixel_limit, call);
  const av::PacketPtr packet = av::make_packet();
  double seconds = 0;
  for (; seconds < enough && packets.read(*packet, call); call.check()) {
    if ((packet->flags & AV_PKT_FLAG_DISCARD) != 0) continue;
    seconds += av::to_seconds(packet->duration, packets.stream().time_base);
  }
  return seconds;
}

AudioRange AudioRangeReader::read(const AudioRequest& request, double other_bytes, Call& call,
                                  std::int64_t offset) {
  if (!beginning_) {
    if (soundtrack_.ended_in_damage()) warnings_.report_audio_damage(std::nullopt, call);
    return {no_audio(*demuxer_.stream().codecpar, request), soundtrack_.truncated()};
  }
  const Beginning beginning = *beginning_;
  const double start = request.start.value_or(-HUGE_VAL);
  const bool jumps = !request.exact && start - beginning.time > kShortestJumpSeconds &&
                     demuxer_.input().seekable();
  std::optional<TimedSound> sound = std::exchange(first_, {});
  if (jumps || !sound) {
    soundtrack_.restart_before(jumps ? start : -HUGE_VAL, offset, call);
    sound = soundtrack_.next(call);
  }

  const av::AudioFormat format = format_asked_for(beginning.format, request);
  const double least = request.pad_start && request.start ? -0x1p60 : 0;
  const auto number_at = [&](double seconds) -> std::int64_t {
    return std::llround(std::clamp((seconds - beginning.time) * format.sample_rate, least, 0x1p60));
  };
  const std::int64_t first = number_at(start);
  const std::int64_t last = number_at(request.stop.value_or(HUGE_VAL));
  SampleWindow window(first, last, format, options_, other_bytes);

  // A result that is too large is refused before it is kept. Headers lie both ways, so the packets
  // are counted, but only if the header says that it is too large or turns out to be wrong.
  constexpr double kMargin = 1.01;
  const double too_long = kMargin * static_cast<double>(window.limit()) / format.sample_rate + 1;
  const double stated = av::to_seconds(
      std::max<std::int64_t>(demuxer_.container().context().duration, 0), {1, AV_TIME_BASE});
  std::int64_t measure_at = INT64_MAX;
  if (last > window.limit() && demuxer_.input().seekable()) {
    constexpr std::int64_t kFewValues = 1 << 22;
    measure_at = stated >= too_long ? INT64_MIN
                                    : std::max(number_at(beginning.time + kMargin * stated + 1),
                                               first + kFewValues / format.channels);
  }

  AudioResampler resampler(format, call.source(), request.mixing);
  std::int64_t number = 0;
  const auto keep = [&](const SampleRun& run) {
    if (number >= measure_at) {
      measure_at = INT64_MAX;
      if (measure(too_long, call) >= too_long) window.throw_over_limit(call);
    }
    window.add(number, run, call);
    number += run.count;
  };
  for (bool landed = jumps; sound; sound = soundtrack_.next(call)) {
    int silence = 0;
    if (std::exchange(landed, false)) {
      // The resampler starts where both rates have a sample, to be in phase with a whole decode.
      const int rate = sound->frame->sample_rate;
      const int period = rate / std::gcd(rate, format.sample_rate);
      const std::int64_t own = number_of(*sound, beginning);
      silence = static_cast<int>(own % period);
      number = own / period * (format.sample_rate / (rate / period));
    } else if (!sound->follows_on || !resampler.continues(*sound->frame)) {
      keep(resampler.drain());
      number = std::max<std::int64_t>(number_at(sound->time), 0);
    }
    if (sound->damaged && sound->end() > start) warnings_.report_audio_damage(sound->time, call);
    keep(resampler.convert(*sound->frame, silence));
    if (window.full()) break;
  }
  if (!sound) {
    keep(resampler.drain());
    if (soundtrack_.ended_in_damage() && !soundtrack_.truncated()) {
      warnings_.report_audio_damage(std::nullopt, call);
    }
  }
  const double pts = beginning.time + static_cast<double>(first) / format.sample_rate;
  return {{window.take(call), format.sample_rate, pts}, soundtrack_.truncated()};
}

}  // namespace surereel::detail
