#include "reader/audio_range.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "decode/audio_decode.h"
#include "reader/notices.h"
#include "reader/sample_window.h"
#include "reader/setup.h"

namespace surereel {
namespace detail {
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

void validate_request(const AudioRequest& request) {
  if (!(request.start.value_or(-HUGE_VAL) <= request.stop.value_or(HUGE_VAL))) {
    throw std::invalid_argument("start and stop must be times, and stop must not be before start");
  }
  const auto require_within = [](const char* name, std::optional<int> value, int most) {
    if (!value || (*value >= 1 && *value <= most)) return;
    throw std::invalid_argument(fmt::format("{} must be from 1 to {}, not {}", name, most, *value));
  };
  require_within("sample_rate", request.sample_rate, av::kHighestSampleRate);
  require_within("channels", request.channels, av::kMostChannels);
}

}  // namespace

Audio read_audio_range(av::Demuxer& demuxer, const AudioRequest& request, const Options& options,
                       double other_bytes, Call& call) {
  const double start = request.start.value_or(-HUGE_VAL);
  const double stop = request.stop.value_or(HUGE_VAL);
  AudioDecode decode(demuxer, call.source());
  Notices notices(options);
  if (!request.exact) decode.move_before(start, call);
  std::optional<TimedSound> sound = decode.next(call);
  if (!sound) {
    if (decode.ended_in_damage()) notices.report_audio_damage(std::nullopt, call);
    return no_audio(*demuxer.stream().codecpar, request);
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
  for (; sound; sound = decode.next(call)) {
    if (!sound->follows_on || !resampler.continues(*sound->frame)) {
      keep(resampler.drain());
      number = number_at(sound->time);
    }
    if (sound->damaged && sound->time + sound->duration() > start)
      notices.report_audio_damage(sound->time, call);
    keep(resampler.convert(*sound->frame));
    if (window.full()) break;
  }
  if (!sound) {
    keep(resampler.drain());
    if (decode.ended_in_damage() && !demuxer.truncated())
      notices.report_audio_damage(std::nullopt, call);
  }
  return {window.take(call), format.sample_rate,
          origin + static_cast<double>(number_at(start)) / format.sample_rate};
}

}  // namespace detail

Audio read_audio(const Source& source, const AudioRequest& request, const Options& options,
                 const Stop& stop) {
  detail::validate_request(request);
  // "video" is only the default of the shared options.
  const auto choice = av::StreamChoice::parse(options.stream == "video" ? "audio" : options.stream);
  if (choice.type != "audio") throw std::invalid_argument("stream must be an audio stream");
  detail::Counters counters;
  detail::Call call(source.name(), options, stop, counters);
  return call.run([&] {
    detail::prepare_to_read(options, call);
    av::Demuxer demuxer(av::open_input(source, options, call), choice, av::Probing::Always,
                        options.pixel_limit, call);
    Audio audio = detail::read_audio_range(demuxer, request, options, 0, call);
    if (demuxer.truncated()) detail::warn_truncated(call);
    return audio;
  });
}

}  // namespace surereel
