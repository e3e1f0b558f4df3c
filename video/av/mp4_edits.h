#pragma once

#include <vector>

#include "av/demuxer.h"

namespace surereel::av {

/// A stretch of an MP4 track's media, and when it is played. All are in seconds.
struct Edit {
  double start = 0;
  double media_start = 0;
  double duration = 0;
  /// FFmpeg does not heed it, so neither do the times.
  double rate = 1;

  [[nodiscard]] double end() const { return start + duration; }
  [[nodiscard]] double media_end() const { return media_start + duration; }
};

/// The edits of the demuxer's stream, in playing order. Empty unless FFmpeg applies several
/// and the source can seek.
[[nodiscard]] std::vector<Edit> several_edits(const Demuxer& demuxer, detail::Call& call);

/// Whether an edit plays the demuxer's stream faster or slower than it is stored.
[[nodiscard]] bool has_edit_rate(const Demuxer& demuxer, detail::Call& call);

}  // namespace surereel::av
