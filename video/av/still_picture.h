#pragma once

#include <cstdint>
#include <string>

#include "av/handles.h"

namespace surereel::av {

struct StillPicture {
  AVCodecID codec = AV_CODEC_ID_NONE;
  FramePtr frame;
};

/// Decodes a whole picture file, judged by its bytes, with a decoder of its own. The frame's
/// notes have its orientation. The errors name `file`: DamageError, UnsupportedError and
/// LimitError.
[[nodiscard]] StillPicture decode_still(const AVPacket& contents, const std::string& file,
                                        std::int64_t pixel_limit);

}  // namespace surereel::av
