#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "surereel/export.h"
#include "surereel/options.h"
#include "surereel/source.h"

namespace surereel {

struct Rational {
  int numerator = 0;
  int denominator = 1;

  bool operator==(const Rational&) const = default;
};

/// One stream of a file. What the headers do not say is empty.
struct StreamInfo {
  /// Its place among all of the file's streams.
  int index = 0;
  /// "video", "audio", "subtitles", "cc", "cover" or "data".
  std::string type;
  std::string codec;
  /// Seconds in one tick of the stream's clock.
  Rational time_base;
  std::optional<double> start;
  std::optional<double> duration;
  std::optional<double> fps;
  std::optional<int> sample_rate;
  std::optional<int> channels;
  std::optional<std::int64_t> bit_rate;
  /// Whether FFmpeg would pick it among the streams of its type.
  bool best = false;
  /// How an audio stream's samples are decoded, such as "fltp". They are always given as float32.
  std::optional<std::string> sample_format;
};

/// A video stream. Names are FFmpeg's, and what is not known is empty.
struct Info {
  /// Upright, before cropping and resizing.
  std::optional<int> height;
  std::optional<int> width;
  std::optional<double> fps;
  std::optional<double> duration;
  std::optional<std::int64_t> num_frames;
  std::string codec;
  std::optional<std::string> pixel_format;
  std::optional<int> bit_depth;
  std::optional<std::string> color_space;
  std::optional<std::string> color_range;
  std::optional<std::string> color_primaries;
  std::optional<std::string> color_transfer;
  /// Degrees counter-clockwise that turn the stored picture upright: 0, 90, 180 or 270.
  int rotation = 0;
  /// Whether it is also mirrored left to right, after that turn.
  bool mirrored = false;
  /// A pixel's width over its height, upright. A resize that keeps the aspect applies it.
  std::optional<double> pixel_aspect;
  /// Whether some times were missing or ran backwards, and were rebuilt.
  std::optional<bool> pts_repaired;
  /// The place of this stream in `streams`.
  int stream_index = 0;
  std::vector<StreamInfo> streams;
  /// Whether it starts with pictures that are two fields. They are not deinterlaced.
  bool interlaced = false;
};

/// The work that a reader has done since it was opened, indexing included.
struct Stats {
  std::int64_t packets_read = 0;
  std::int64_t frames_decoded = 0;
  /// Passed over without decoding, since nothing asked for depends on them.
  std::int64_t frames_skipped = 0;
  std::int64_t frames_delivered = 0;
  std::int64_t seeks = 0;
  std::int64_t bytes_read = 0;
  /// Summed over threads.
  double convert_seconds = 0;
};

/// What the headers alone say of a video stream.
[[nodiscard]] SUREREEL_API Info info(const Source& source, const Options& options = {},
                                     const Stop& stop = {});

}  // namespace surereel
