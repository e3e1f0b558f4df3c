#pragma once

#include <optional>
#include <string_view>

#include "convert/cpu/kernels/kernels.h"
#include "convert/planar.h"
#include "convert/primaries.h"

namespace surereel::detail {

/// A weighted sum of three inputs, plus a constant.
struct Affine {
  kernels::Three<double> gain{};
  double bias = 0;
};

inline constexpr Triple kBt601{0.299, 1 - 0.299 - 0.114, 0.114};

/// Throws UnsupportedError. `condition` says when the matrix cannot be converted.
[[noreturn]] void refuse_matrix(const Colour& colour, std::string_view condition = "");

/// The shares of red, green and blue in luma, which are BT.601's if the matrix is not tagged.
/// Throws UnsupportedError for a matrix that has none.
[[nodiscard]] Triple luma_shares(const Colour& colour);

/// From a picture's samples to luma, which spans 0 to 1, and chroma, which spans -0.5 to 0.5.
[[nodiscard]] kernels::Three<Affine> to_signals(const PlanarFormat& format);

/// From a picture's samples to R', G' and B', each spanning 0 to 1.
[[nodiscard]] kernels::Three<Affine> to_rgb(const PlanarFormat& format);

/// From a picture's samples to luma. For RGB pictures that is BT.601's, as in torchvision.
[[nodiscard]] Affine to_gray(const PlanarFormat& format);

/// The matrix for the kernels that give 8 bits, if they can take this format. With `blue_first`
/// they must be given Cr before Cb.
[[nodiscard]] std::optional<kernels::Rgb8Matrix> rgb8_matrix(const PlanarFormat& format,
                                                             bool blue_first);

/// How the 16-bit rows between kernels stand for samples: sample = value * step + offset.
struct RowScale {
  double step = 1;
  double offset = 0;
};

/// Applies `affine` to such rows, clamps to [0, 1], and stretches that from `zero` to `one`.
[[nodiscard]] kernels::Mixer make_mixer(const Affine& affine, RowScale scale = {}, double zero = 0,
                                        double one = 1);

}  // namespace surereel::detail
