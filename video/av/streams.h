#pragma once

#include <cmath>
#include <string>
#include <vector>

#include "av/container.h"
#include "av/picture_format.h"
#include "av/stream_choice.h"
#include "surereel/info.h"

namespace surereel::av {

template <class Number>
[[nodiscard]] std::optional<Number> if_positive(Number value) {
  return value > 0 && std::isfinite(static_cast<double>(value)) ? std::optional(value)
                                                                : std::nullopt;
}

/// For one of FFmpeg's names.
[[nodiscard]] inline std::optional<std::string> if_known(const char* name) {
  if (name == nullptr || std::string_view(name) == "unknown") return std::nullopt;
  return name;
}

[[nodiscard]] std::vector<StreamInfo> describe_streams(const Container& container);
[[nodiscard]] std::optional<double> frame_rate_of(const AVStream& stream);
[[nodiscard]] PictureFormat picture_format_of(const AVStream& stream);

[[nodiscard]] inline double to_seconds(std::int64_t ticks, AVRational time_base) {
  return static_cast<double>(ticks) * time_base.num / time_base.den;
}

}  // namespace surereel::av
