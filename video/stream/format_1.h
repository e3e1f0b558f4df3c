#pragma once

#include "av/video_parameters.h"
#include "index/frame_table.h"

// Tables of format 1 have no headers for their GOPs and no numbers for lost pictures, and do not
// say which `ffmpeg_options` made them.
namespace surereel::detail {

/// Whether such a table is the one that would be made now. The demuxer must be at its start.
[[nodiscard]] bool format_1_holds(const FrameTable& table, av::Demuxer& demuxer,
                                  const VideoParameters& video, Call& call);

/// Whatever frames they give.
[[nodiscard]] bool has_same_packets(const FrameTable& old, const FrameTable& table);

void warn_if_renumbered(const FrameTable& old, const FrameTable& table, Call& call);

}  // namespace surereel::detail
