#pragma once

#include "av/demuxer.h"
#include "surereel/audio.h"

namespace surereel::detail {

struct AudioRange {
  Audio audio;
  /// Whether the read came to where the file stops early.
  bool truncated = false;
};

/// Reads from a demuxer that is at the start of an audio stream. `other_bytes` is what the rest of
/// the result takes of `byte_limit`.
[[nodiscard]] AudioRange read_audio_range(av::Demuxer& demuxer, const AudioRequest& request,
                                          const Options& options, double other_bytes, Call& call);

}  // namespace surereel::detail
