#include "audio/audio_range.h"

#include <algorithm>
#include <cmath>

#include "audio/sample_window.h"
#include "audio/soundtrack.h"
#include "base/file_warnings.h"

namespace surereel::detail {
namespace {

av::AudioFormat format_asked_for(av::AudioFormat format, const AudioRequest& request) {
  if (request.channels.value_or(format.channels) != format.channels) format.layout = 0;
  format.channels = request.channels.value_or(format.channels);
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

AudioRange read_audio_range(av::Demuxer& demuxer, const AudioRequest& request,
                            const Options& options, double other_bytes, Call& call) {
  const double start = request.start.value_or(-HUGE_VAL);
  const double stop = request.stop.value_or(HUGE_VAL);
  Soundtrack soundtrack(demuxer, options, call);
  FileWarnings warnings(options);
  if (!request.exact) soundtrack.move_before(start, call);
  std::optional<TimedSound> sound = soundtrack.next(call);
  if (!sound) {
    if (soundtrack.ended_in_damage()) warnings.report_audio_damage(std::nullopt, call);
    return {no_audio(*demuxer.stream().codecpar, request), soundtrack.truncated()};
  }

  const av::AudioFormat format = format_asked_for(av::audio_format_of(*sound->frame), request);
  const double origin = sound->time;
  const auto number_at = [&](double seconds) -> std::int64_t {
    return std::llround(std::clamp((seconds - origin) * format.sample_rate, 0.0, 0x1p60));
  };
  SampleWindow window(number_at(start), number_at(stop), format, options, other_bytes);
  AudioResampler resampler(format, call.source());
  std::int64_t number = 0;
  const auto keep = [&](const SampleRun& run) {
    window.add(number, run, call);
    number += run.count;
  };
  for (; sound; sound = soundtrack.next(call)) {
    if (!sound->follows_on || !resampler.continues(*sound->frame)) {
      keep(resampler.drain());
      number = number_at(sound->time);
    }
    if (sound->damaged && sound->end() > start) warnings.report_audio_damage(sound->time, call);
    keep(resampler.convert(*sound->frame));
    if (window.full()) break;
  }
  if (!sound) {
    keep(resampler.drain());
    if (soundtrack.ended_in_damage() && !soundtrack.truncated())
      warnings.report_audio_damage(std::nullopt, call);
  }
  const double pts = origin + static_cast<double>(number_at(start)) / format.sample_rate;
  return {{window.take(call), format.sample_rate, pts}, soundtrack.truncated()};
}

}  // namespace surereel::detail
