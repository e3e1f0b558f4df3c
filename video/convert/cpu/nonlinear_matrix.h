#pragma once

#include <array>

#include "convert/cpu/scratch.h"
#include "convert/planar.h"

namespace surereel::detail {

/// Whether its R'G'B' can be had only by way of linear light: ICtCp, and constant luminance.
[[nodiscard]] bool has_nonlinear_matrix(const PlanarFormat& format);

/// Such a picture as 16-bit R'G'B' planes in `scratch`, with the same transfer function. Throws
/// UnsupportedError if the matrix is not defined for that function.
[[nodiscard]] PlanarPicture undo_nonlinear_matrix(const PlanarPicture& picture, Scratch& scratch);

}  // namespace surereel::detail
