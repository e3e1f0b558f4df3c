#pragma once

#include <any>
#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "surereel/picture.h"
#include "surereel/tensor.h"

namespace surereel {

/// B clips of T frames. A clip that is not valid has zeros for pixels, -1 for indices and NaN for
/// times.
struct Batch {
  /// (B, T, C, H, W), (B, T, H, W, C) or (B, C, T, H, W). Undefined with `Pixels::Yuv`.
  Tensor data;
  /// With `Pixels::Yuv`: one (B, T, H, W) tensor a plane.
  std::vector<Tensor> planes;

  // One entry a frame: frame t of clip b is at b * T + t.
  std::vector<double> pts;
  std::vector<double> duration;
  std::vector<std::int64_t> index;
  std::vector<bool> damaged;

  // One entry a clip.
  /// The number of its row, or -1 for padding.
  std::vector<std::int64_t> source;
  /// False for padding and for a clip that was skipped.
  std::vector<bool> valid;
  /// Which of its source's views it is: clip * crops + crop.
  std::vector<std::int64_t> view;
  /// The `crop` and `flip` that it was converted with, random or not.
  std::vector<Crop> crop;
  std::vector<bool> flipped;

  [[nodiscard]] std::size_t size() const noexcept { return source.size(); }
};

/// A batch with its labels and its sound.
struct ClipBatch : Batch {
  /// Empty ones for padding.
  std::vector<std::any> labels;
  /// With `ClipOptions::audio`: (B, channels, samples) float32, from each clip's first frame to
  /// the end of its last, padded with zeros.
  Tensor audio;
  /// Each clip's samples; 0 if its file has no sound.
  std::vector<std::int64_t> audio_length;
};

/// A batch for each name of its rows.
using NamedBatch = std::map<std::string, ClipBatch>;

}  // namespace surereel
