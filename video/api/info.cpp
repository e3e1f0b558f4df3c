#include "surereel/info.h"

#include "api/setup.h"
#include "av/demuxer.h"

namespace surereel {

Info info(const Source& source, const Options& options, const Stop& stop) {
  const av::StreamChoice choice = detail::video_choice(options);
  detail::Counters counters;
  detail::Call call(source.name(), options, stop, counters);
  return call.run([&] {
    detail::prepare_to_read(options, call);
    av::Demuxer demuxer(av::open_input(source, options, call), choice, av::Probing::Always,
                        options.pixel_limit, call);
    // From a pipe, an MP4's packets may all have gone by before its header came.
    const bool has_packets = demuxer.input().seekable() || !demuxer.container().is_mp4();
    const AVPacket* first = has_packets ? demuxer.peek(call) : nullptr;
    return detail::describe_video(demuxer, detail::VideoParameters(demuxer, first));
  });
}

}  // namespace surereel
