#include "api/clock.h"

#include "audio/soundtrack.h"
#include "decode/linear_decode.h"

namespace surereel::detail {

double clock_origin(const av::Demuxer& probed, const Options& options, Call& call) {
  if (options.clock == ClockOrigin::File) return 0;
  av::StreamChoice choice = probed.choice();
  if (choice.type != "video" && av::find_stream(probed.container(), {"video"}) != nullptr) {
    choice = {"video"};
  }
  if (!probed.input().seekable()) {
    const AVStream& stream = av::require_stream(probed.container(), choice, call.source());
    if (stream.start_time == AV_NOPTS_VALUE) return 0;
    return av::to_seconds(stream.start_time, stream.time_base);
  }
  // A header gives the time of the first packet, which need not decode.
  av::Demuxer demuxer(probed.input(), choice, av::Probing::ButForPixels, options.pixel_limit, call);
  if (choice.type != "video") {
    const std::optional<TimedSound> first = Soundtrack(demuxer, options, call).next(call);
    return first ? first->time : 0;
  }
  const VideoParameters video(demuxer, demuxer.peek(call), call);
  const std::optional<TimedPicture> first =
      LinearDecode(demuxer, video, {.pixel_limit = options.pixel_limit}).next(call);
  return first ? first->time : 0;
}

void count_from(double origin, std::vector<StreamInfo>& streams) {
  for (StreamInfo& stream : streams) {
    if (stream.start) *stream.start -= origin;
  }
}

}  // namespace surereel::detail
