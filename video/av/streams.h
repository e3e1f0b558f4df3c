#pragma once

#include <string>
#include <vector>

#include "av/container.h"
#include "av/picture_format.h"
#include "av/stream_choice.h"
#include "surereel/info.h"

namespace surereel::av {

[[nodiscard]] std::vector<StreamInfo> describe_streams(const Container& container);
[[nodiscard]] Info describe_video(const Container& container, AVStream& stream);
[[nodiscard]] std::optional<double> frame_rate_of(const AVStream& stream);
[[nodiscard]] PictureFormat picture_format_of(const AVStream& stream);

[[nodiscard]] inline double to_seconds(std::int64_t ticks, AVRational time_base) {
  return static_cast<double>(ticks) * time_base.num / time_base.den;
}

}  // namespace surereel::av
