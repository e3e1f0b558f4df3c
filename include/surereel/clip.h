#pragma once

#include <any>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "surereel/picture.h"
#include "surereel/source.h"

namespace surereel {

/// What a ClipLoader takes from one video. Fields are only ever added at the end.
struct Clip {
  Source source;
  /// Seconds on the file's clock. The frames with start <= pts < stop, both 1 ms earlier, stand
  /// for the whole video.
  std::optional<double> start{};
  std::optional<double> stop{};
  /// Exactly these frames, in place of a segment and of `frames`. A time takes the nearest.
  std::optional<std::vector<double>> times{};
  std::optional<std::vector<std::int64_t>> indices{};
  /// In place of the loader's own. The clips of one batch must agree.
  std::optional<int> frames{};
  Extent size{};
  /// It comes back in `ClipBatch::labels`.
  std::any label{};
};

/// Clips by name, such as a robot's cameras, which are valid together or not at all. A clip on its
/// own has the empty name.
using Row = std::map<std::string, Clip>;

}  // namespace surereel
