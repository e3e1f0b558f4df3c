#pragma once

#include <optional>

#include "convert/cpu/unpacker.h"
#include "convert/recipe.h"
#include "tools/copy/plane_scaler.h"
#include "tools/copy/timeline.h"
#include "write/picture_encoder.h"

namespace surereel::detail {

/// What a copy's pictures are to be, as far as is known before the first is decoded.
struct PicturePlan {
  const AVCodec& encoder;
  Encoding encoding;
  const Timeline& timeline;
  av::PictureFormat source;
  Size size;
  double pixel_aspect = 0;
  bool tone_map = false;
  int threads = 1;
  std::int64_t pixel_limit = 0;
};

/// Encodes decoded pictures upright and resized. The stream takes the colour tags of the first,
/// and a picture that has others is converted to them.
class PictureCopier {
 public:
  /// The plan must outlive it.
  PictureCopier(Muxer& muxer, const PicturePlan& plan, const AVFrame& first, Call& call);

  /// `place` is in the timeline.
  void write(std::size_t place, const AVFrame& picture, Call& call);
  void finish(Call& call) { encoder_.finish(call); }

 private:
  [[nodiscard]] bool keeps_its_values(const AVFrame& picture);

  const PicturePlan& plan_;
  Recipe to_rgb_;
  Geometry geometry_;
  PictureEncoder encoder_;
  Unpacker unpacker_;
  std::optional<PlaneScaler> scaler_;
};

}  // namespace surereel::detail
