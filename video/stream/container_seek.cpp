#include "stream/container_seek.h"

#include "av/mp4_edits.h"
#include "av/mp4_layout.h"
#include "index/frame_clock.h"
#include "stream/gop_inspection.h"

namespace surereel::detail {

bool seeks_by_container(const av::Demuxer& demuxer, const VideoParameters& video, Call& call) {
  const av::Container& container = demuxer.container();
  // What these keep from one GOP to the next is not in a keyframe's bytes.
  if (video.syntax == Syntax::Opaque || video.codec->format == AV_PIX_FMT_PAL8 ||
      video.first_state.grain || video.has_alpha_stream || !container.self_contained()) {
    return false;
  }
  // Any other MP4 has a sample table, which is as cheap and gives the frames' numbers too.
  if (container.is_mp4()) {
    return av::is_fragmented(*demuxer.input().bytes, call) &&
           av::several_edits(demuxer, call).empty();
  }
  const std::string_view format = container.context().iformat->name;
  return container.is_matroska() || format == "asf" || format == "avi" || format == "nut";
}

bool seek_to_keyframe(av::Demuxer& demuxer, const VideoParameters& video, double seconds,
                      Call& call) {
  const auto is_true = [&](const AVPacket& packet) {
    if (!has_flag(packet, AV_PKT_FLAG_KEY) || packet.side_data_elems > 0) return false;
    PacketInspector inspector(video.syntax, video.first_headers, video.first_format.size);
    return is_self_contained(inspect(inspector, packet), video) && !inspector.state().grain;
  };
  // In AVI, a keyframe is shown at the dts of some packet after it.
  if (std::string_view(demuxer.container().context().iformat->name) == "avi" && video.fps) {
    seconds -= demuxer.stream().codecpar->video_delay / *video.fps;
  }
  if (!demuxer.seek_before(seconds, is_true, call)) return false;
  // An index need not list every keyframe.
  const av::PacketPtr packet = av::make_packet();
  std::int64_t best = 0;
  for (std::int64_t count = 0; demuxer.read(*packet, call); ++count, call.check()) {
    // A keyframe is shown after all that come before it, so none that is early enough is left.
    if (to_seconds(av::time_of(*packet), video.time_base) > seconds) break;
    if (is_true(*packet)) best = count;
  }
  if (!demuxer.seek_before(seconds, is_true, call)) return false;
  while (best-- > 0 && demuxer.read(*packet, call)) call.check();
  return true;
}

}  // namespace surereel::detail
