#pragma once

#include <algorithm>
#include <climits>
#include <cstdint>
#include <span>
#include <string_view>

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

inline void set_extradata(AVCodecContext& context, std::string_view bytes) {
  av_freep(static_cast<void*>(&context.extradata));
  context.extradata_size = 0;
  if (bytes.empty()) return;
  context.extradata = static_cast<std::uint8_t*>(
      allocated(av_mallocz(bytes.size() + AV_INPUT_BUFFER_PADDING_SIZE)));
  context.extradata_size = static_cast<int>(bytes.size());
  std::ranges::copy(bytes, context.extradata);
}

/// Makes `into` a new packet with these bytes.
inline void join_into(AVPacket& into, std::span<const std::uint8_t> first,
                      std::span<const std::uint8_t> second) {
  av_packet_unref(&into);
  if (av_new_packet(&into, static_cast<int>(first.size() + second.size())) < 0) {
    throw std::bad_alloc();
  }
  std::ranges::copy(second, std::ranges::copy(first, into.data).out);
}

/// Makes `into` the packet with `prefix` before its bytes, or before `payload` in their place.
inline void copy_packet(const AVPacket& packet, std::span<const std::uint8_t> prefix,
                        AVPacket& into, std::span<const std::uint8_t> payload = {}) {
  av_packet_unref(&into);
  const bool same = prefix.empty() && payload.empty();
  if (payload.empty()) payload = {packet.data, static_cast<std::size_t>(packet.size)};
  if (!same) join_into(into, prefix, payload);
  if ((same ? av_packet_ref : av_packet_copy_props)(&into, &packet) < 0) throw std::bad_alloc();
}

}  // namespace surereel::av
