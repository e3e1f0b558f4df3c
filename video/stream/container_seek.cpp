// Note: seeking by the container
//
// A reader needs a time and a true keyframe, but no frame's number, so it can do without our index.
// A container's own index may lie, though: its keyframes may be false, and it need not list all.
// So the keyframe's bytes are checked, and the GOP before is read to see that times rise across it.
// To seek to 9 s with keyframes at 4 and 8 s, it reads the packets from 4 s, and decodes from 8 s.
//
// Invariant: the pictures and times after a seek are a straight read's. Where that cannot be shown,
// it returns false, and the reader indexes the file (`PictureStream::can_vouch_for`).

#include "stream/container_seek.h"

#include <algorithm>
#include <cmath>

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
  // The first picture gives the size of all, and is not the first packet's if that does not decode.
  if (!video.first_facts.entry) return false;
  // Any other MP4 has a sample table, which is as cheap and gives the frames' numbers too.
  if (container.is_mp4()) {
    return av::is_fragmented(*demuxer.input().bytes, call) &&
           av::several_edits(demuxer, call).empty();
  }
  const std::string_view format = container.format_name();
  return container.is_matroska() || format == "asf" || format == "avi" || format == "nut";
}

bool seek_to_keyframe(av::Demuxer& demuxer, const VideoParameters& video, double seconds,
                      Call& call) {
  const auto is_true = [&](const AVPacket& packet) {
    if (!has_flag(packet, AV_PKT_FLAG_KEY) || packet.side_data_elems > 0) return false;
    PacketInspector inspector(video.syntax, video.first_headers, video.first_format.size);
    const PacketFacts facts = inspect(inspector, packet, video);
    return is_self_contained(facts, video) && !facts.needs_past && !inspector.state().grain;
  };
  // In AVI, a keyframe is shown at the dts of some packet after it.
  const bool is_avi = demuxer.container().format_name() == "avi";
  if (is_avi && video.fps) seconds -= demuxer.stream().codecpar->video_delay / *video.fps;
  const auto any = [](const AVPacket& /*packet*/) { return true; };
  const auto time_of = [&](const AVPacket& packet) {
    return to_seconds(av::time_of(packet), video.time_base);
  };
  if (!demuxer.seek_before(seconds, is_true, call)) return false;
  // It reads from the GOPs before, whose times must not overlap the keyframe's, and on to the time
  // that is wanted, since an index need not list every keyframe.
  const double overlap = has_units(video.syntax) ? FrameClock::kLongestOverlap : 0;
  const double before = time_of(*demuxer.peek(call)) - overlap - to_seconds(1, video.time_base) / 2;
  const bool is_first = before < to_seconds(video.first_time, video.time_base);
  const auto go_back = [&] {
    if (is_first) demuxer.rewind(call);
    return is_first || demuxer.seek_before(before, any, call);
  };
  if (!go_back()) return false;
  const av::PacketPtr packet = av::make_packet();
  std::optional<std::int64_t> best;
  double latest = -HUGE_VAL;
  PacketInspector inspector(video.syntax, video.first_headers, video.first_format.size);
  for (std::int64_t count = 0; demuxer.read(*packet, call); ++count, call.check()) {
    const double time = time_of(*packet);
    // A keyframe is shown after all that come before it, so none that is early enough is left.
    if (time > seconds) break;
    // Packed B-frames share out the times that a container states, by what has gone before.
    if (video.syntax == Syntax::Mpeg4 && !is_avi &&
        inspect(inspector, *packet, video).pictures > 1) {
      return false;
    }
    if (time > latest && (count > 0 || is_first) && is_true(*packet)) best = count;
    latest = std::max(latest, time);
  }
  if (!best || !go_back()) return false;
  for (std::int64_t left = *best; left > 0 && demuxer.read(*packet, call); --left) call.check();
  return true;
}

}  // namespace surereel::detail
