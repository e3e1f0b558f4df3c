#pragma once

#include <span>
#include <vector>

#include "convert/converter.h"
#include "convert/geometry.h"
#include "convert/planar.h"

namespace surereel::detail {

/// The planes that `Pixels::Yuv` gives. Throws std::invalid_argument if the stream has none.
[[nodiscard]] PlanarFormat yuv_format(const PictureOptions& options,
                                      const av::PictureFormat& first);

[[nodiscard]] std::vector<TensorSpec> yuv_specs(const Geometry& geometry,
                                                const PlanarFormat& first);

/// Copies the planes out. A picture of another size or format is made to match `first`.
void write_yuv(const PlanarPicture& picture, const Geometry& geometry, const PlanarFormat& first,
               std::span<std::byte* const> slots);

}  // namespace surereel::detail
