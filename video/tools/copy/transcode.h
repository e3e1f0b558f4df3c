#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "plan/selection.h"
#include "stream/stream_index.h"
#include "tools/copy/settings.h"

namespace surereel::detail {

struct Transcoding {
  std::shared_ptr<const StreamIndex> index;
  /// It has at least one frame.
  Segment frames;
  /// The source's time that becomes 0, and that at which the sound is cut off.
  double origin = 0;
  double sound_end = 0;
  Purpose purpose = Purpose::Sampling;
  std::string comment{};
};

/// Writes the copy, reads its index back, and only then puts it in its place.
void transcode(const Transcoding& job, const std::filesystem::path& destination,
               const CopyOptions& copy, DecoderSettings settings, const Options& options,
               Call& call);

}  // namespace surereel::detail
