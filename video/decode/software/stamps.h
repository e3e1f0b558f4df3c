#pragma once

#include "av/ffmpeg.h"

// Some decoders may stop part way through a picture without a word, and leave the rest
// as its memory was last used. So that memory is stamped first, down the picture's right edge.
namespace surereel::detail {

/// The context must not be open yet.
void stamp_pictures_of(AVCodecContext& context);

/// Whether the decoder left some of this picture unwritten.
[[nodiscard]] bool has_stamp(const AVFrame& picture);

}  // namespace surereel::detail
