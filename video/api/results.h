#pragma once

#include <vector>

#include "convert/recipe.h"
#include "surereel/frame.h"
#include "surereel/options.h"

// The tensors that a reader returns, made within its limits.
namespace surereel::detail {

/// Throws LimitError if so many frames are too many for one result.
void check_result_size(const Recipe& recipe, std::int64_t count, const Options& options,
                       const std::string& source);

/// One tensor for each part of a frame, with an axis of time; `out` itself if that is defined.
[[nodiscard]] std::vector<Tensor> make_batch(const Recipe& recipe, std::int64_t count,
                                             const Tensor& out, const Options& options,
                                             const std::string& source);

/// A frame with only its pixels set.
[[nodiscard]] Frame make_frame(const AVFrame& picture, const Recipe& recipe, const Options& options,
                               Call& call);

/// Sets `data` or `planes` of a Frame or Frames.
void set_pixels(auto& result, std::vector<Tensor> parts, const Options& options) {
  if (options.picture.pixels == Pixels::Yuv) {
    result.planes = std::move(parts);
  } else {
    result.data = std::move(parts.front());
  }
}

}  // namespace surereel::detail
