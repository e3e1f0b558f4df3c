#pragma once

#include <cstdint>

#include "os/threads.h"
#include "surereel/writer.h"
#include "write/muxer.h"

namespace surereel::detail {

/// Turns RGB pictures into one stream of a file.
class PictureEncoder {
 public:
  PictureEncoder(Muxer& muxer, Size size, const WriterOptions& options, Call& call);

  /// (H, W, 3) uint8.
  void write(const Tensor& picture, Call& call);
  void finish(Call& call);

 private:
  Muxer& muxer_;
  ThreadLease threads_;
  OutputStream output_;
  av::ScalerPtr scaler_;
  av::FramePtr rgb_;
  av::FramePtr converted_;
  std::int64_t count_ = 0;
};

}  // namespace surereel::detail
