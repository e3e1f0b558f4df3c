#pragma once

#include <string>

#include "av/ffmpeg.h"
#include "base/call.h"

namespace surereel::detail {

/// The container that a file's extension stands for. Throws std::invalid_argument.
[[nodiscard]] const AVOutputFormat& choose_container(const std::string& path,
                                                     AVMediaType type = AVMEDIA_TYPE_VIDEO);

/// The encoder or codec called `name`, or with no name the first of the usual ones that the
/// container can hold. Throws UnsupportedError, listing the encoders that would do.
[[nodiscard]] const AVCodec& choose_encoder(const std::string& name, AVMediaType type,
                                            const AVOutputFormat& container, Call& call);

/// The one that is chosen with no name, without a warning. It may be null.
[[nodiscard]] const AVCodec* usual_video_encoder(const AVOutputFormat& container);

[[nodiscard]] bool takes_pixels(const AVCodec& encoder, AVPixelFormat wanted);

}  // namespace surereel::detail
