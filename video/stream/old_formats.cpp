#include "stream/old_formats.h"

#include <fmt/core.h>

#include <algorithm>

#include "index/table_builder.h"
#include "stream/tables.h"

namespace surereel::detail {
namespace {

bool format_1_holds(const SavedTable& saved, av::Demuxer& demuxer, const VideoParameters& video,
                    Call& call) {
  // A sample table is cheap to make again, and a decode may now give more pictures.
  if (saved.method != SavedTable::Method::Scan) return false;
  // Options can change an MP4's packets and a bare stream's times, in ways that would not show.
  const av::Container& container = demuxer.container();
  if (!demuxer.input().demuxer_options.empty() || container.is_mp4() ||
      (container.context().iformat->flags & AVFMT_NOTIMESTAMPS) != 0) {
    return false;
  }
  if (video.first_state.grain || video.first_state.transfer != 0) return false;
  const AVPacket* first = demuxer.peek(call);
  PacketEntry listed = saved.table.packets.front();
  listed.frame = kNoFrame;
  return first != nullptr && entry_of(*first) == listed;
}

}  // namespace

bool bring_up_to_date(SavedTable& saved, av::Demuxer& demuxer, const VideoParameters& video,
                      Call& call) {
  FrameTable& table = saved.table;
  if (saved.format == 1) {
    if (!format_1_holds(saved, demuxer, video, call)) return false;
    set_end_time(table, table.end_time - table.times.back(), false);
  }
  // Format 2 took a join of transport streams for damage, and missed the end of a still picture.
  if (std::ranges::count(table.digests, kDamagedDigest) > 0 || video.syntax == Syntax::Theora) {
    return false;
  }
  // Nor did it check the pixels of interlaced MPEG-4.
  if (video.syntax == Syntax::Mpeg4 && video.first_state.field_coded) return false;
  if (saved.method == SavedTable::Method::SampleTable) note_what_is_unchecked(table, video);
  return true;
}

bool has_same_packets(const FrameTable& old, const FrameTable& table) {
  return std::ranges::equal(old.packets, table.packets, {}, &PacketEntry::size, &PacketEntry::size);
}

void warn_if_renumbered(const FrameTable& old, const FrameTable& table, Call& call) {
  if (old.packet_of == table.packet_of) return;
  call.warn(WarningCode::IndexCache,
            fmt::format("its saved index had {} frames, and was not right; it now has {}, so frame "
                        "numbers that were kept with it may name other pictures",
                        old.frame_count(), table.frame_count()));
}

}  // namespace surereel::detail
