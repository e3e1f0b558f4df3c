#pragma once

#include <optional>

#include "base/tensor_spec.h"
#include "surereel/clip_options.h"
#include "surereel/picture.h"

namespace surereel::detail::loader {

/// How a clip's pictures are cut and sized, before anything is drawn.
struct ClipGeometry {
  /// Throws std::invalid_argument, naming the option.
  ClipGeometry(PictureOptions options, const ClipOptions& clips);

  /// With several crops it has no `center_crop`, since `window` takes its place.
  PictureOptions picture;
  std::optional<Size> window;
  /// Empty if it takes a video to tell.
  FrameSpecs fixed_specs;
};

/// The options with a row's own size, if it has one, in place of theirs.
[[nodiscard]] PictureOptions with_size(PictureOptions picture, const Extent& size);

}  // namespace surereel::detail::loader
