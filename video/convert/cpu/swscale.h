#pragma once

#include "av/handles.h"

namespace surereel::detail {

/// Converts the rare formats whose samples cannot simply be read to packed RGB. swscale reads and
/// writes past tight rows, and 4.3 crashes on unaligned ones, so it only ever sees padded, aligned
/// pictures of our own.
class SwscaleToRgb {
 public:
  /// The result lasts until the next call. Throws UnsupportedError if swscale lacks the format.
  [[nodiscard]] const AVFrame& convert(const AVFrame& picture);

 private:
  void prepare(const AVFrame& picture);

  av::ScalerPtr scaler_;
  av::FramePtr padded_;
  av::FramePtr rgb_;
};

}  // namespace surereel::detail
