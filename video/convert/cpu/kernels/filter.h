#pragma once

#include <cstdint>
#include <vector>

#include "surereel/picture.h"

namespace surereel::kernels {

/// Where a chroma sample lies among the pixels that it stands for.
enum class Siting : std::int8_t { Last = -1, Center = 0, First = 1 };

/// How a plane is sampled along one axis, compared with the picture.
struct Subsampling {
  int shift = 0;
  Siting siting = Siting::Center;

  /// The samples that cover so many pixels.
  [[nodiscard]] int samples(int pixels) const { return ((pixels - 1) >> shift) + 1; }
  bool operator==(const Subsampling&) const = default;
};

/// One axis of a resize: a window of the picture is stretched to `resized` pixels, and some of
/// those are kept.
struct Stretch {
  /// The picture's extent.
  int pixels = 0;
  double window_start = 0;
  double window_length = 0;
  int resized = 0;
  int first_kept = 0;
  int kept = 0;
  bool reversed = false;
  /// The upright picture runs the other way along this axis.
  bool backwards = false;
};

/// For each output, a run of a plane's samples and their weights, which sum to 2^kFilterBits.
struct Filter {
  struct Run {
    int first = 0;
    int taps = 0;
    /// Where its weights start.
    int offset = 0;
  };
  std::vector<Run> runs;
  std::vector<std::int16_t> weights;
};

/// For each output, the pixel that torch's "nearest-exact" takes.
[[nodiscard]] std::vector<int> nearest_pixels(const Stretch& stretch);

/// The weights of torch's antialiased `interpolate`. In a subsampled plane, each pixel's weight
/// goes to the sample that covers it, so chroma is filtered exactly as luma is.
[[nodiscard]] Filter make_filter(const Stretch& stretch, Interpolation interpolation,
                                 Subsampling subsampling);

/// A filter laid out for `blend_columns`: every run starts on an even column and is equally long.
struct PairedFilter {
  /// The columns that it reads. `origin` is even, and `first` counts from it.
  int origin = 0;
  int pairs = 0;
  int taps = 0;
  std::vector<int> first;
  std::vector<std::int16_t> weights;
};

[[nodiscard]] PairedFilter paired(const Filter& filter);

}  // namespace surereel::kernels
