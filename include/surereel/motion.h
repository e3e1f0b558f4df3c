#pragma once

#include <vector>

#include "surereel/tensor.h"

namespace surereel {

/// The motion vectors that an encoder stored, with an entry of each field for each frame.
struct Motion {
  /// 'I', 'P' or 'B'.
  std::vector<char> kind;
  /// float32 (N, 7): top, left, height, width, dy, dx and direction. The block came from
  /// (top + dy, left + dx) of an earlier picture (-1) or a later one (1). These are pixels of the
  /// upright picture, before any crop or resize. A block whose motion is unknown has no row.
  std::vector<Tensor> vectors;
};

}  // namespace surereel
