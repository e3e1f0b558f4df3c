#pragma once

#include <algorithm>
#include <climits>
#include <cstdint>

#include "av/handles.h"

namespace surereel::av {

/// Pushes a codec context's messages below every log level.
inline constexpr int kQuietLogOffset = AV_LOG_TRACE + 8;

/// FFmpeg's `max_pixels` counts its padding too, so it only backs up our own exact check.
[[nodiscard]] inline std::int64_t padded_pixel_limit(std::int64_t limit) {
  return std::min<std::int64_t>(std::min<std::int64_t>(limit, INT_MAX) * 2 + (1 << 16), INT_MAX);
}

/// An unopened context with these parameters, which prints nothing.
[[nodiscard]] inline CodecContextPtr make_quiet_context(const AVCodecParameters& parameters,
                                                        const AVCodec* codec = nullptr) {
  CodecContextPtr context(allocated(avcodec_alloc_context3(codec)));
  if (avcodec_parameters_to_context(context.get(), &parameters) < 0) throw std::bad_alloc();
  context->log_level_offset = kQuietLogOffset;
  return context;
}

}  // namespace surereel::av
