#pragma once

#include <any>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "surereel/picture.h"
#include "surereel/source.h"

namespace surereel {

/// What a ClipLoader takes from one video. Fields are only ever added at the end.
struct Clip {
  Source source;
  /// Seconds on the file's clock. The frames with start <= pts < stop, both with the slack of
  /// `Video::at`, stand for the whole video.
  std::optional<double> start{};
  std::optional<double> stop{};
  /// Exactly these frames, in place of a segment and of `frames`. A time takes the nearest.
  std::optional<std::vector<double>> times{};
  std::optional<std::vector<std::int64_t>> indices{};
  /// In place of the loader's own. The clips of one batch must agree.
  std::optional<int> frames{};
  Extent size{};
  /// It comes back in `Batch::labels`.
  std::any label{};
  /// In place of the loader's own: one for the clip, or one for each frame.
  std::vector<Crop> crop{};
};

/// Clips by name, such as a video and its mask. They are valid together or not at all, and share
/// the moments, the random crop and the flip that are drawn for the first. A clip on its own has
/// the empty name.
using Row = std::vector<std::pair<std::string, Clip>>;

}  // namespace surereel
