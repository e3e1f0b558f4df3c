#pragma once

#include <string>
#include <vector>

#include "av/container.h"
#include "av/picture_format.h"
#include "surereel/info.h"

namespace surereel::av {

/// A parsed "video", "audio" or "type:N".
struct StreamChoice {
  std::string type;
  int number = 0;

  /// Throws std::invalid_argument.
  [[nodiscard]] static StreamChoice parse(const std::string& text);
};

/// The chosen stream, or null.
[[nodiscard]] AVStream* find_stream(const Container& container, const StreamChoice& choice);
/// Throws FormatError, listing what the file has.
[[nodiscard]] AVStream& require_stream(const Container& container, const StreamChoice& choice,
                                       const std::string& source);

[[nodiscard]] std::vector<StreamInfo> describe_streams(const Container& container);
[[nodiscard]] Info describe_video(const Container& container, AVStream& stream);
[[nodiscard]] std::optional<double> frame_rate_of(const AVStream& stream);
[[nodiscard]] PictureFormat picture_format_of(const AVStream& stream);

[[nodiscard]] inline double to_seconds(std::int64_t ticks, AVRational time_base) {
  return static_cast<double>(ticks) * time_base.num / time_base.den;
}

}  // namespace surereel::av
