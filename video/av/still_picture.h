#pragma once

#include <cstdint>
#include <string>

#include "av/handles.h"
#include "io/byte_store.h"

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

/// For a Netpbm picture. Those of floats are stored from the bottom up, which old FFmpegs overlook.
void put_top_row_first(AVFrame& frame);

/// Throws UnsupportedError if the source is a picture file that FFmpeg would not read whole.
void refuse_partial_picture(detail::ByteStore& source, detail::Call& call);

}  // namespace surereel::av
