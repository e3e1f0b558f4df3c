#pragma once

#include <cstdint>
#include <vector>

#include "surereel/tensor.h"

namespace surereel {

/// One picture, or one run of audio samples. Times are in seconds, on the file's clock.
struct Frame {
  /// (C, H, W) or (H, W, C); audio is (samples, channels) float32. Undefined with `Pixels::Yuv`.
  Tensor data;
  /// With `Pixels::Yuv`: one (H, W) tensor a plane.
  std::vector<Tensor> planes;
  double pts = 0;
  double duration = 0;
  /// Its place in a start-to-end decode, or -1 if a reader has sought without counting.
  std::int64_t index = 0;
  /// FFmpeg reported damage in it, or in a picture that it may be predicted from.
  bool damaged = false;
};

/// Pictures in one tensor, with one entry of each other field for each picture.
struct Frames {
  Tensor data;
  std::vector<Tensor> planes;
  std::vector<double> pts;
  std::vector<double> duration;
  std::vector<std::int64_t> index;
  std::vector<bool> damaged;

  [[nodiscard]] std::size_t size() const noexcept { return index.size(); }
};

}  // namespace surereel
