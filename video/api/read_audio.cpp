#include <fmt/core.h>

#include <cmath>
#include <stdexcept>

#include "api/clock.h"
#include "api/setup.h"
#include "audio/audio_range.h"
#include "av/resampler.h"

namespace surereel {
namespace {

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

Audio read_audio(const Source& source, const AudioRequest& request, const Options& options,
                 const Stop& stop) {
  validate_request(request);
  // "video" is only the default of the shared options.
  const auto choice = av::StreamChoice::parse(options.stream == "video" ? "audio" : options.stream);
  if (choice.type != "audio") throw std::invalid_argument("stream must be an audio stream");
  detail::Counters counters;
  detail::Call call(source.name(), options, stop, counters);
  return call.run([&] {
    detail::prepare_to_read(options, call);
    // Any other clock than the file's is set by its video.
    const auto probing =
        options.clock == ClockOrigin::File ? av::Probing::ByFragment : av::Probing::Always;
    av::Demuxer demuxer(av::open_input(source, options, call), choice, probing, options.pixel_limit,
                        call);
    if (av::has_edit_rate(demuxer, call)) detail::refuse_edit_rate(options, call);
    const double origin = detail::clock_origin(demuxer, options, call);
    detail::AudioRange range =
        detail::AudioRangeReader(demuxer, options, call, origin).read(request, 0, call);
    if (range.truncated) detail::warn_truncated(call);
    return std::move(range.audio);
  });
}

}  // namespace surereel
