#pragma once

#include <string>

#include "av/handles.h"
#include "surereel/tensor.h"
#include "write/palette.h"

namespace surereel::detail {

/// Turns tensors into an encoder's pictures.
class PicturePainter {
 public:
  /// `picture` is (H, W, C) uint8 or uint16, with any strides: grey, RGB or RGBA. It is converted
  /// as the tags of `out` say. Those, both formats and the size stay the same from call to call.
  void paint(const Tensor& picture, AVFrame& out, const std::string& name);

 private:
  /// As packed RGB, in rows of our own, since swscale reads past their ends.
  const AVFrame& pack(const Tensor& picture, bool deep);

  av::FramePtr rgb_;
  av::ScalerPtr scaler_;
  Palette palette_;
};

}  // namespace surereel::detail
