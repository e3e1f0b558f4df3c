#pragma once

#include <string>
#include <string_view>

#include "av/ffmpeg.h"

namespace surereel::av {

[[nodiscard]] inline bool needs_hardware(const AVCodec& decoder) {
  // FFmpeg's own "av1" only drives accelerators, but has no flag that says so.
  return (decoder.capabilities & (AV_CODEC_CAP_HARDWARE | AV_CODEC_CAP_HYBRID)) != 0 ||
         std::string_view(decoder.name) == "av1";
}

/// FFmpeg's first choice among the decoders that need no hardware, or null.
[[nodiscard]] inline const AVCodec* software_decoder(AVCodecID id) {
  const AVCodec* experimental = nullptr;
  void* position = nullptr;
  while (const AVCodec* codec = av_codec_iterate(&position)) {
    if (codec->id != id || av_codec_is_decoder(codec) == 0 || needs_hardware(*codec)) continue;
    if ((codec->capabilities & AV_CODEC_CAP_EXPERIMENTAL) == 0) return codec;
    if (experimental == nullptr) experimental = codec;
  }
  return experimental;
}

/// Throws UnsupportedError if the loaded FFmpeg has no software decoder for this codec.
const AVCodec& require_decoder(AVCodecID codec, const std::string& source);

/// Opens a context that was made for a decoder. Throws FormatError if that refuses it.
void open_decoder(AVCodecContext& context, const std::string& source);

}  // namespace surereel::av
