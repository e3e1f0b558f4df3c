#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

#include "av/ffmpeg.h"
#include "base/call.h"
#include "surereel/writer.h"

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

/// The encoder that is named, with options that make it lose nothing; or with no name, such an
/// encoder that the container holds. Throws std::invalid_argument if there is none.
[[nodiscard]] Encoding lossless_video(Encoding asked, const AVOutputFormat& container, Call& call);

/// Whether it has no lossy mode.
[[nodiscard]] bool is_lossless(const AVCodec& encoder);
/// Whether it says so, and then takes it. Many muxers do not say.
[[nodiscard]] bool surely_holds(const AVOutputFormat& container, AVCodecID codec);

[[nodiscard]] bool is_one_of(const AVOutputFormat& container,
                             std::initializer_list<std::string_view> names);
[[nodiscard]] inline bool is_mp4(const AVOutputFormat& container) {
  return is_one_of(container, {"mp4", "mov", "ipod"});
}
[[nodiscard]] inline bool is_matroska(const AVOutputFormat& container) {
  return is_one_of(container, {"matroska", "webm"});
}

}  // namespace surereel::detail
