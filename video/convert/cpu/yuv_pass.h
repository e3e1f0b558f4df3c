#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "convert/cpu/converter.h"
#include "convert/cpu/resize_pass.h"
#include "convert/geometry.h"
#include "convert/planar.h"

namespace surereel::detail {

/// The planes that `Pixels::Yuv` gives. Throws std::invalid_argument if the stream has none.
[[nodiscard]] PlanarFormat yuv_format(const PictureOptions& options,
                                      const av::PictureFormat& first);

[[nodiscard]] FrameSpecs yuv_specs(const Geometry& geometry, const PlanarFormat& first);

/// Copies planes out. Those of another size or format are made to match `first`.
class YuvPass {
 public:
  YuvPass(const Geometry& geometry, const PlanarFormat& first, const PlanarFormat& format);

  void run(const std::array<Plane, 3>& planes, std::span<std::byte* const> slots);

 private:
  Geometry geometry_;
  PlanarFormat first_;
  int plane_count_;
  std::array<std::unique_ptr<ResizePass>, 3> resizers_;
};

}  // namespace surereel::detail
