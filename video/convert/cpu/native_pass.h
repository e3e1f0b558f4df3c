#pragma once

#include <array>
#include <optional>
#include <vector>

#include "convert/cpu/row_writer.h"
#include "convert/geometry.h"

namespace surereel::detail {

/// Converts pictures pixel for pixel. Chroma is repeated. A `Nearest` resize only chooses which
/// pixels those are, so it gives the very values of the full picture.
class NativePass {
 public:
  NativePass(const PictureOptions& options, const Geometry& geometry, const PlanarFormat& format);

  void run(const std::array<Plane, 3>& stored, OutputRows tensor);

 private:
  /// Along an output axis, pixel `i` has chroma sample `(i + phase) >> shift`.
  struct Repeat {
    int shift = 0;
    int phase = 0;

    [[nodiscard]] int sample_of(int pixel) const { return (pixel + phase) >> shift; }
  };

  /// The samples of a plane under each output pixel.
  [[nodiscard]] Plane pick(Plane stored, int plane);
  // These take upright planes, and write so many rows.
  void write(std::array<Plane, 3> planes, int height, OutputRows tensor);
  void write_rgb8(const std::array<Plane, 3>& planes, int height, OutputRows tensor) const;
  void write_copy(const std::array<Plane, 3>& planes, int height, OutputRows tensor) const;
  void write_any(const std::array<Plane, 3>& planes, int height, OutputRows tensor);

  Geometry geometry_;
  PlanarFormat format_;
  Size output_;
  Repeat down_;
  Repeat across_;
  /// For a resize: the stored pixels that are output.
  std::vector<int> picked_rows_;
  std::vector<int> picked_columns_;
  bool packed_;
  bool blue_first_;
  /// Its samples are the very bytes that are wanted.
  bool copies_ = false;
  /// Set when the kernels that give 8 bits apply.
  std::optional<kernels::Rgb8Matrix> matrix_;
  RowWriter writer_;
  std::array<Scratch, 3> upright_;
  Scratch widened_;
};

}  // namespace surereel::detail
