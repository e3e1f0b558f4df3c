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

/// B clips of T frames. A clip that was skipped has zeros for pixels, -1 for indices and NaN for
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
  /// The number of its row.
  std::vector<std::int64_t> source;
  /// False for a clip that was skipped, and for padding, which repeats a real row.
  std::vector<bool> valid;
  /// Which of its source's views it is: clip * crops + crop.
  std::vector<std::int64_t> view;
  /// The region of the upright picture that its first frame shows, and its flip, random or not.
  std::vector<Crop> crop;
  std::vector<bool> flipped;
  std::vector<std::any> labels;
  /// With `ClipOptions::audio`: (B, channels, samples) float32, from each clip's first frame to
  /// the end of its last, padded with zeros.
  Tensor audio;
  /// Each clip's samples; 0 if its file has no sound.
  std::vector<std::int64_t> audio_length;

  [[nodiscard]] std::size_t size() const noexcept { return source.size(); }
};

/// A batch for each name of its rows.
using NamedBatch = std::map<std::string, Batch>;

}  // namespace surereel
