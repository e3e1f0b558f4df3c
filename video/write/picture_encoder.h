#pragma once

#include <cstdint>
#include <optional>

#include "av/colour_tags.h"
#include "os/threads.h"
#include "surereel/writer.h"
#include "write/muxer.h"

namespace surereel::detail {

/// What a stream keeps of the one that it is a copy of.
struct Inheritance {
  int ticks_per_second = 0;
  av::ColourTags tags;
  double pixel_aspect = 0;
};

/// Turns pictures into one stream of a file.
class PictureEncoder {
 public:
  PictureEncoder(Muxer& muxer, Size size, const WriterOptions& options, Call& call,
                 const std::optional<Inheritance>& inherited = {});

  /// Draws and sends a picture, one tick after the last.
  void write(const Tensor& picture, Call& call);
  void finish(Call& call);

  /// The next picture, in the encoder's own format, to be filled.
  [[nodiscard]] AVFrame& canvas();
  /// Fills the canvas from (H, W, 3) uint8 RGB.
  void draw(const Tensor& picture);
  /// A picture that is `in_turn` is stored before all that are shown after it.
  void send(std::int64_t ticks, std::int64_t duration, bool in_turn, Call& call);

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
