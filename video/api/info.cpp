#include "surereel/info.h"

#include <cmath>

#include "api/setup.h"
#include "av/demuxer.h"
#include "av/mp4_layout.h"

namespace surereel {

Info info(const Source& source, const Options& options, const Stop& stop) {
  const av::StreamChoice choice = detail::video_choice(options);
  detail::Counters counters;
  detail::Call call(source.name(), options, stop, counters);
  return call.run([&] {
    detail::prepare_to_read(options, call);
    av::Input input = av::open_input(source, options, call);
    av::Abridged seen{input.bytes};
    if (input.is_slow()) seen = av::without_middle_fragments(input.bytes, call);
    input.bytes = seen.bytes;
    av::Demuxer demuxer(std::move(input), choice, av::Probing::Always, options.pixel_limit, call);
    // From a pipe, an MP4's packets may all have gone by before its header came.
    const bool has_packets = demuxer.input().seekable() || !demuxer.container().is_mp4();
    const AVPacket* first = has_packets ? demuxer.peek(call) : nullptr;
    Info facts = detail::describe_video(demuxer, detail::VideoParameters(demuxer, first));
    for (StreamInfo& stream : facts.streams) {
      // FFmpeg has spread the bytes that it saw over the whole duration.
      if (stream.bit_rate) stream.bit_rate = std::llround(*stream.bit_rate / seen.share);
    }
    return facts;
  });
}

}  // namespace surereel
