#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "surereel/audio.h"
#include "surereel/export.h"
#include "surereel/frame.h"
#include "surereel/info.h"
#include "surereel/options.h"
#include "surereel/source.h"

namespace surereel {

/// An exact time, such as a frame's.
struct Fraction {
  std::int64_t numerator = 0;
  std::int64_t denominator = 1;
};

using Moment = std::variant<double, Fraction>;

enum class TimeUnit {
  Second,
  /// Of the video stream's clock, or of the audio's in a file with no video.
  Tick,
};

/// Both ends are inclusive, and round outwards to ticks. If no frame falls exactly on a start above
/// 0, the one before it is included. The default is the whole file.
struct TimeRange {
  Moment start = 0.0;
  std::optional<Moment> end{};
  TimeUnit unit = TimeUnit::Second;
  /// The first sample plays with the first frame: sound that starts over a frame later is padded
  /// with silence. False gives the samples of the range itself, as torchvision did.
  bool align_audio = true;
};

struct Recording {
  /// `video.data` is undefined if the file has no video, and `audio.data` if it has no audio.
  Frames video;
  Audio audio;
  std::optional<double> fps;
};

struct Timestamps {
  std::vector<std::int64_t> ticks;
  /// Seconds in one tick.
  Rational time_base;
  std::optional<double> fps;
};

/// torchvision's function: a range of the video, and of the first usable audio stream beside it.
[[nodiscard]] SUREREEL_API Recording read_video(const Source& source, const TimeRange& range = {},
                                                const Options& options = {}, const Stop& stop = {});

/// The time of every frame; none if the file has no video.
[[nodiscard]] SUREREEL_API Timestamps read_video_timestamps(const Source& source,
                                                            const Options& options = {},
                                                            const Stop& stop = {});

/// What a file's headers say of it as a whole.
struct ContainerInfo {
  std::vector<StreamInfo> streams;
  std::optional<double> duration;
  std::optional<std::int64_t> bit_rate;
};

[[nodiscard]] SUREREEL_API ContainerInfo container_info(const Source& source,
                                                        const Options& options = {},
                                                        const Stop& stop = {});

}  // namespace surereel
