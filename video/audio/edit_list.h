#pragma once

#include <vector>

#include "av/demuxer.h"

namespace surereel::detail {

/// A stretch of an MP4 track's media, and when it is played. All are in seconds.
struct SoundEdit {
  double start = 0;
  double media_start = 0;
  double duration = 0;

  [[nodiscard]] double end() const { return start + duration; }
  [[nodiscard]] double media_end() const { return media_start + duration; }
};

/// The edits of the demuxer's audio stream, in playing order. Empty unless FFmpeg applies several
/// and the source can seek.
[[nodiscard]] std::vector<SoundEdit> several_sound_edits(const av::Demuxer& demuxer, Call& call);

}  // namespace surereel::detail
