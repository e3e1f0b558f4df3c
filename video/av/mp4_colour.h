#pragma once

#include <string>
#include <vector>

#include "av/colour_tags.h"
#include "av/demuxer.h"

namespace surereel::av {

/// The bodies of an MP4 track's sample descriptions. Empty unless it can seek.
[[nodiscard]] std::vector<std::string> sample_descriptions(const Demuxer& demuxer,
                                                           detail::Call& call);

/// One of an MP4 track's sample descriptions, and what its `colr` box says.
struct ColourDescription {
  /// They hold the codec's record, and so its parameter sets.
  std::string bytes;
  ColourTags tags;
};

/// Empty unless the stream is an MP4's, and has a `colr` box. FFmpeg reports only a track's last
/// one, so they are read from the file.
[[nodiscard]] std::vector<ColourDescription> colour_descriptions(const Demuxer& demuxer,
                                                                 detail::Call& call);

}  // namespace surereel::av
