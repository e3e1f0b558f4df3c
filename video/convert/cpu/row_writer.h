#pragma once

#include <optional>

#include "convert/colour.h"
#include "convert/cpu/kernels/tone_map.h"
#include "convert/cpu/scratch.h"

namespace surereel::detail {

/// The last stage: from 16-bit rows of samples at the output size to rows of the tensor. It applies
/// the matrix, the tone map, normalisation, the dtype and the layout.
class RowWriter {
 public:
  RowWriter(const PictureOptions& options, const PlanarFormat& format, RowScale scale, int width);
  /// Writes the samples of one plane as they are.
  RowWriter(int depth, RowScale scale, int width);

  /// How many planes it reads: 1 or 3.
  [[nodiscard]] int input_count() const { return input_count_; }
  [[nodiscard]] bool maps_tone() const { return tone_map_.has_value(); }

  void write(const std::int16_t* first, const std::int16_t* second, const std::int16_t* third,
             int y, OutputRows out);

 private:
  const kernels::Kernels* kernels_;
  kernels::StoreKernels::Row store_ = nullptr;
  kernels::Three<kernels::Mixer> mixers_;
  std::optional<kernels::ToneMap> tone_map_;
  /// Set where mapped rows need only to become bytes.
  kernels::ToneKernels::Narrow narrow_ = nullptr;
  bool blue_first_ = false;
  int input_count_ = 3;
  int width_;
  Scratch mapped_;
  /// Gray that is mixed from three inputs goes through a three-channel kernel, which puts the two
  /// unwanted channels here.
  Scratch spare_;
  std::byte* unwanted_ = nullptr;
};

}  // namespace surereel::detail
