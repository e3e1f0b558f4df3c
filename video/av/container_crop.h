#pragma once

#include "av/demuxer.h"
#include "av/picture_format.h"

namespace surereel::av {

/// What a container says of its pictures' shape.
struct StatedShape {
  /// From Matroska's `PixelCrop` or an MP4's clean aperture.
  Margins margins;
  PixelAspect pixel_aspect;
};

/// FFmpeg reports no margins before 7.1, and may work the aspect out as if there were none. So they
/// are read from the file where it can seek.
[[nodiscard]] StatedShape stated_shape(const Demuxer& demuxer, detail::Call& call);

}  // namespace surereel::av
