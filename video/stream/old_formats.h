#pragma once

#include "av/video_parameters.h"
#include "index/saved_table.h"

// What was stored in formats 1 and 2. docs/index-format.md says what they lack.
namespace surereel::detail {

/// Returns false, and leaves it alone, if it is not the table that would be made now. For format 1
/// the demuxer must be at its start.
[[nodiscard]] bool bring_up_to_date(SavedTable& saved, av::Demuxer& demuxer,
                                    const VideoParameters& video, Call& call);

/// Whatever frames they give.
[[nodiscard]] bool has_same_packets(const FrameTable& old, const FrameTable& table);

void warn_if_renumbered(const FrameTable& old, const FrameTable& table, Call& call);

}  // namespace surereel::detail
