#pragma once

#include "av/ffmpeg.h"
#include "bitstream/packet_facts.h"

namespace surereel::detail {

/// Whether a picture, as FFmpeg's decoder gave it, is not the one that its encoder hashed. FFmpeg's
/// own check only logs a mismatch, or else drops the picture.
[[nodiscard]] bool contradicts(const AVFrame& picture, const PictureHash& hash);

}  // namespace surereel::detail
