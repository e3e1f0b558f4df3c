#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "stream/stream_index.h"
#include "tools/copy/settings.h"
#include "tools/copy/timeline.h"

namespace surereel::detail {

struct Transcoding {
  std::shared_ptr<const StreamIndex> index;
  Excerpt excerpt;
  Purpose purpose = Purpose::Sampling;
  /// Empty if it is to have none.
  std::string stamp{};
};

/// Writes the copy, reads its index back, and only then puts it in its place. Gives its frames.
std::int64_t transcode(const Transcoding& job, const std::filesystem::path& destination,
                       const CopyOptions& copy, DecoderSettings settings, const Options& options,
                       Call& call);

}  // namespace surereel::detail
