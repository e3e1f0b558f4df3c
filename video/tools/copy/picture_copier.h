#pragma once

#include <optional>

#include "convert/cpu/unpacker.h"
#include "convert/recipe.h"
#include "surereel/prepare.h"
#include "tools/copy/plane_scaler.h"
#include "write/output_file.h"

namespace surereel::detail {

/// Makes a copy's pictures of decoded ones: upright, cropped and resized. The stream takes the
/// colour tags of the first, and a picture that has others is converted to them.
class PictureCopier {
 public:
  /// It completes `stream` with a size, a pixel format and tags.
  PictureCopier(PictureEncoding stream, const AVOutputFormat& container,
                const av::PictureFormat& source, const AVFrame& first, const CopyOptions& copy,
                std::int64_t pixel_limit, const Call& call);

  [[nodiscard]] const PictureEncoding& stream() const noexcept { return stream_; }
  void draw(const AVFrame& picture, OutputFile& file, Call& call);

 private:
  /// Whether its planes can be resized as they are, with no trip through RGB.
  [[nodiscard]] bool keeps_its_values(const AVFrame& picture, const AVFrame& canvas) const;

  PictureEncoding stream_;
  bool tone_map_ = true;
  /// It keeps HDR without being told to.
  bool keeps_hdr_ = false;
  /// It is coded as interlaced, as its source is.
  bool keeps_fields_ = false;
  Geometry geometry_;
  std::unique_ptr<Recipe> to_tensor_;
  Unpacker unpacker_;
  std::optional<PlaneScaler> scaler_;
};

}  // namespace surereel::detail
