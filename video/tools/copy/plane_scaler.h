#pragma once

#include <array>
#include <memory>

#include "av/ffmpeg.h"
#include "convert/cpu/resize_pass.h"

namespace surereel::detail {

/// Turns and resizes Y'CbCr or gray planes into Y'CbCr planes, with no trip through RGB. Their
/// depth and subsampling may differ; their matrix and range may not.
class PlaneScaler {
 public:
  PlaneScaler(const Geometry& geometry, const PlanarFormat& from, const PlanarFormat& to);

  [[nodiscard]] const PlanarFormat& from() const noexcept { return from_; }
  void run(const std::array<Plane, 3>& planes, AVFrame& out);

 private:
  [[nodiscard]] Geometry plane_geometry(int plane) const;

  Geometry geometry_;
  PlanarFormat from_;
  PlanarFormat to_;
  /// Null where a plane is only moved.
  std::array<std::unique_ptr<ResizePass>, 3> resizers_;
};

}  // namespace surereel::detail
