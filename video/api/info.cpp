#include "surereel/info.h"

#include <cmath>

#include "api/clock.h"
#include "api/setup.h"
#include "av/demuxer.h"
#include "av/mp4_layout.h"

namespace surereel {
namespace {

/// For a file of which FFmpeg saw only part. Its versions differ in the duration over which they
/// spread those bytes, but agree on each stream's share.
void share_out_bits(std::vector<StreamInfo>& streams, std::int64_t file_size) {
  double bits = 0;
  for (const StreamInfo& stream : streams) {
    bits += static_cast<double>(stream.bit_rate.value_or(0)) * stream.duration.value_or(0);
  }
  const double scale = bits > 0 ? 8 * static_cast<double>(file_size) / bits : 1;
  for (StreamInfo& stream : streams) {
    if (stream.bit_rate) stream.bit_rate = std::llround(*stream.bit_rate * scale);
  }
}

}  // namespace

Info info(const Source& source, const Options& options, const Stop& stop) {
  const av::StreamChoice choice = detail::video_choice(options);
  detail::Counters counters;
  detail::Call call(source.name(), options, stop, counters);
  return call.run([&] {
    detail::prepare_to_read(options, call);
    av::Input input = av::open_input(source, options, call);
    const std::optional<std::int64_t> file_size = input.size();
    av::Abridged seen{input.bytes};
    if (input.is_slow()) seen = av::without_middle_fragments(input.bytes, call);
    input.bytes = seen.bytes;
    av::Demuxer demuxer(std::move(input), choice, av::Probing::Always, options.pixel_limit, call);
    // From a pipe, an MP4's packets may all have gone by before its header came.
    const bool has_packets = demuxer.input().seekable() || !demuxer.container().is_mp4();
    const AVPacket* first = has_packets ? demuxer.peek(call) : nullptr;
    Info facts = detail::describe_video(demuxer, detail::VideoParameters(demuxer, first, call));
    if (seen.share < 1) share_out_bits(facts.streams, file_size.value_or(0));
    detail::count_from(detail::clock_origin(demuxer, options, call), facts.streams);
    return facts;
  });
}

}  // namespace surereel
