#pragma once

#include <optional>

#include "surereel/export.h"
#include "surereel/options.h"
#include "surereel/source.h"
#include "surereel/tensor.h"

namespace surereel {

/// How channels become other channels.
enum class Mixing {
  /// Never louder than the source, and no channel but a subwoofer's is left out.
  Level,
  /// As `ffmpeg -ac` mixes floats: stereo becomes 0.707 (left + right), which can exceed 1.
  Ffmpeg,
};

struct AudioRequest {
  /// Seconds on the file's clock, which is the video's too. Each rounds to the nearest sample, and
  /// [start, stop) is clamped to the stream.
  std::optional<double> start{};
  std::optional<double> stop{};
  /// The stream's own by default.
  std::optional<int> sample_rate{};
  std::optional<int> channels{};
  /// A range that begins more than 10 s in is found by seeking, and placed by the container's
  /// times. True gives that slice of a start-to-end decode, bit for bit, by decoding all that is
  /// before it.
  bool exact = false;
  Mixing mixing = Mixing::Level;
  /// A `start` before the stream's own is met with silence, and not clamped.
  bool pad_start = false;
};

struct Audio {
  /// (channels, samples) float32.
  Tensor data;
  int sample_rate = 0;
  /// The time of the first sample.
  double pts = 0;
};

/// A gap in the stream's times is
/// silence. It reads the first usable audio stream unless `options.stream` names another.
[[nodiscard]] SUREREEL_API Audio read_audio(const Source& source, const AudioRequest& request = {},
                                            const Options& options = {}, const Stop& stop = {});

}  // namespace surereel
