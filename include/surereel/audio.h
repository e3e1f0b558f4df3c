#pragma once

#include <optional>

#include "surereel/export.h"
#include "surereel/options.h"
#include "surereel/source.h"
#include "surereel/tensor.h"

namespace surereel {

struct AudioRequest {
  /// Seconds on the file's clock, which is the video's too. Each rounds to the nearest sample, and
  /// [start, stop) is clamped to the stream.
  std::optional<double> start{};
  std::optional<double> stop{};
  /// The stream's own by default.
  std::optional<int> sample_rate{};
  std::optional<int> channels{};
  /// Lossy decoders carry state from the start of a stream, so all that comes before a range is
  /// decoded too. False lets it seek instead: the range is then placed by the container's rounded
  /// times, and where the codec synthesises noise it is other noise.
  bool exact = true;
};

struct Audio {
  /// (channels, samples) float32.
  Tensor data;
  int sample_rate = 0;
  /// The time of the first sample.
  double pts = 0;
};

/// A range is that slice of a start-to-end decode, bit for bit. A gap in the stream's times is
/// silence. It reads the first usable audio stream unless `options.stream` names another.
[[nodiscard]] SUREREEL_API Audio read_audio(const Source& source, const AudioRequest& request = {},
                                            const Options& options = {}, const Stop& stop = {});

}  // namespace surereel
