#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "av/handles.h"
#include "bitstream/orientation.h"

namespace surereel::av {

struct StillPicture {
  AVCodecID codec = AV_CODEC_ID_NONE;
  FramePtr frame;
};

/// Decodes a whole picture file, judged by its bytes, with a decoder of its own. The errors name
/// `file`: DamageError, UnsupportedError and LimitError.
[[nodiscard]] StillPicture decode_still(const AVPacket& contents, const std::string& file,
                                        std::int64_t pixel_limit);

/// That of a frame from `decode_still`. Other frames have their stream's.
[[nodiscard]] std::optional<detail::Orientation> own_orientation(const AVFrame& frame);

}  // namespace surereel::av
