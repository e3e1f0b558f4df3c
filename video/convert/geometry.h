#pragma once

#include <cmath>

#include "av/picture_format.h"
#include "convert/cpu/kernels/filter.h"
#include "surereel/picture.h"

namespace surereel::detail {

/// No resized picture is longer than this on either side.
inline constexpr int kMaxSide = 1 << 15;

struct Interval {
  int start = 0;
  int length = 0;

  [[nodiscard]] int last() const { return start + length - 1; }
};

/// What happens along one axis of the stored picture.
struct Axis {
  /// Its extent in the stream's first picture.
  int pixels = 0;
  Interval crop;
  int resized = 0;
  /// The part of the resized crop that is output.
  Interval kept;
  bool reversed = false;
  /// The upright picture runs the other way along it. A flip changes only `reversed`.
  bool backwards = false;

  [[nodiscard]] bool resizes() const { return resized != crop.length; }
  /// The pixels that are output, if it does not resize.
  [[nodiscard]] Interval window() const { return {crop.start + kept.start, kept.length}; }
  /// For a picture of this extent. If that is not the first one's, the crop is scaled to match.
  [[nodiscard]] kernels::Stretch stretch(int extent) const;
};

/// Turning, cropping, resizing and flipping, restated for the picture as it is stored.
struct Geometry {
  Axis rows;
  Axis columns;
  /// Whether stored rows become output columns.
  bool transposed = false;
  /// The whole result, and where the output lies in it. The rest is black.
  Size canvas{};
  int top = 0;
  int left = 0;
  /// The part of the upright picture that the output shows, to the nearest pixel.
  Crop shown{};

  [[nodiscard]] Size output_size() const {
    return transposed ? Size{columns.kept.length, rows.kept.length}
                      : Size{rows.kept.length, columns.kept.length};
  }
  /// Whether a picture of this size gives the output pixel for pixel.
  [[nodiscard]] bool is_native(Size size) const {
    return size == Size{rows.pixels, columns.pixels} && !rows.resizes() && !columns.resizes();
  }
};

[[nodiscard]] inline int channel_count(const PictureOptions& options) {
  return options.pixels == Pixels::Gray ? 1 : options.pixels == Pixels::Rgba ? 4 : 3;
}

[[nodiscard]] inline bool has_pixel_budget(const PictureOptions& options) {
  return options.max_pixels || options.min_pixels || options.multiple_of != 1;
}

/// A pixel within 1% of square is square.
[[nodiscard]] inline double unless_square(double pixel_aspect) {
  return std::abs(pixel_aspect - 1) <= 0.01 + 1e-9 ? 1 : pixel_aspect;
}

/// A pixel's displayed width over its height, in the picture that the options crop and resize.
/// `rotate=false` ignores the file's.
[[nodiscard]] double pixel_aspect_of(const PictureOptions& options,
                                     const av::PictureFormat& format);

/// Whether the options choose a size, and keep the displayed aspect in doing so.
[[nodiscard]] bool keeps_aspect(const PictureOptions& options);

[[nodiscard]] bool is_across(av::Orientation one, av::Orientation other);

/// The format that has the same upright shape as `format`, when it is turned another way.
[[nodiscard]] av::PictureFormat turned_to(av::Orientation orientation, av::PictureFormat format);

/// `window` is a part of the result to keep, in place of a centre crop.
/// Throws std::invalid_argument, naming the option, if the options do not fit the picture, and
/// UnsupportedError for a slanted one.
[[nodiscard]] Geometry plan_geometry(const PictureOptions& options, const av::PictureFormat& first,
                                     const std::optional<Crop>& window = {});

}  // namespace surereel::detail
