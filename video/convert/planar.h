#pragma once

#include <array>
#include <cstddef>

#include "convert/cpu/kernels/filter.h"
#include "surereel/picture.h"

namespace surereel::detail {

/// What a picture's samples mean. The tags are FFmpeg's enums.
struct Colour {
  enum class Model : std::uint8_t { Gray, Yuv, Rgb };

  Model model = Model::Gray;
  bool full_range = true;
  int matrix = 0;
  int primaries = 0;
  int transfer = 0;

  bool operator==(const Colour&) const = default;
};

/// All that a plan of conversion depends on.
struct PlanarFormat {
  Size size;
  /// 8 to 16, or 32 for floats. Deeper than 8, an integer takes two bytes.
  int depth = 8;
  kernels::Subsampling chroma_rows;
  kernels::Subsampling chroma_columns;
  Colour colour;

  [[nodiscard]] int plane_count() const { return colour.model == Colour::Model::Gray ? 1 : 3; }
  [[nodiscard]] bool is_float() const { return depth == 32; }
  [[nodiscard]] int sample_size() const { return (depth + 7) / 8; }
  [[nodiscard]] DType dtype() const { return depth > 8 ? DType::UInt16 : DType::UInt8; }
  [[nodiscard]] kernels::Subsampling rows_of(int plane) const {
    return plane == 0 ? kernels::Subsampling{} : chroma_rows;
  }
  [[nodiscard]] kernels::Subsampling columns_of(int plane) const {
    return plane == 0 ? kernels::Subsampling{} : chroma_columns;
  }
  [[nodiscard]] Size size_of_plane(int plane) const {
    return {rows_of(plane).samples(size.height), columns_of(plane).samples(size.width)};
  }
  bool operator==(const PlanarFormat&) const = default;
};

struct Plane {
  const std::byte* data = nullptr;
  std::ptrdiff_t stride = 0;

  [[nodiscard]] const std::byte* row(std::ptrdiff_t y) const { return data + y * stride; }
};

/// Where the rows of a converted picture go. It owns nothing.
struct OutputRows {
  std::byte* data = nullptr;
  std::ptrdiff_t stride = 0;
  /// From one channel's plane to the next; 0 where there is only one plane.
  std::ptrdiff_t channel_stride = 0;

  [[nodiscard]] std::byte* row(std::ptrdiff_t y) const { return data + y * stride; }
};

/// The one form of picture that the kernels take: Y, Y'CbCr or R'G'B' planes of native-endian
/// samples. It owns nothing.
struct PlanarPicture {
  PlanarFormat format;
  std::array<Plane, 3> planes;
};

}  // namespace surereel::detail
