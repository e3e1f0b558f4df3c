#pragma once

#include <cmath>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>

#include "av/colour_tags.h"
#include "os/threads.h"
#include "write/encoder_queue.h"
#include "write/muxer.h"

namespace surereel::detail {

/// MPEG-4 stores its clock in 16 bits, which still holds 60000/1001.
[[nodiscard]] inline AVRational rate_as_fraction(double fps) { return av_d2q(fps, 65535); }

/// The most ticks a second that are used. Every usual rate is a whole number of them.
[[nodiscard]] inline int finest_clock(const AVCodec& encoder) {
  return encoder.id == AV_CODEC_ID_MPEG4 ? 60'000 : 120'000;
}

/// What a file's pictures are to be.
struct PictureEncoding {
  const AVCodec* codec = nullptr;
  av::OptionMap options{};
  AVPixelFormat pixels = AV_PIX_FMT_NONE;
  Size size{};
  double fps = 0;
  /// 0 is one tick a frame.
  int ticks_per_second = 0;
  /// Whether times may vary so much that reordering changes their span by a frame.
  bool uneven = false;
  /// Of the pictures that it is a copy of.
  std::optional<av::ColourTags> tags{};
  double pixel_aspect = 0;
  int threads = 1;
  /// Pictures that may wait for the encoder's own thread. With 0 it has none.
  int most_queued = 0;

  [[nodiscard]] AVRational tick() const {
    return ticks_per_second > 0 ? AVRational{1, ticks_per_second} : av_inv_q(rate_as_fraction(fps));
  }
};

/// Turns pictures into one stream of a file. A call that is stopped leaves it whole.
class PictureEncoder {
 public:
  PictureEncoder(Muxer& muxer, const PictureEncoding& stream, Call& call);

  /// The latest, which has the encoder's own format and tags.
  [[nodiscard]] const AVFrame& picture() const { return *picture_; }
  /// Another, to be filled.
  [[nodiscard]] AVFrame& new_picture();
  /// Shows the latest picture from this time, which is later than the last.
  void send(std::int64_t ticks, Call& call);
  /// After at least one picture.
  void end_at(std::int64_t ticks, Call& call);
  /// After that: waits a little for the encoder, and says whether it has given everything.
  [[nodiscard]] bool drain(Call& call);

  [[nodiscard]] std::int64_t count() const noexcept { return count_; }
  /// The time that the file has reached.
  [[nodiscard]] double muxed_until() const noexcept { return muxed_until_; }

 private:
  void pass_on_all_but(std::size_t count, Call& call);
  void mux_packets(const Call& call);

  Muxer& muxer_;
  bool free_times_;
  ThreadLease threads_;
  OutputStream output_;
  av::Handle<AVBufferPool, av_buffer_pool_uninit> buffers_;
  av::FramePtr picture_ = av::make_frame();
  /// The last few, since the end of the stream changes how they are coded.
  std::deque<av::FramePtr> held_;
  /// Of the pictures inside the encoder, by their times. Encoders do not hand them on.
  std::map<std::int64_t, std::int64_t> durations_;
  /// The encoder's times count from here, since some cannot begin late.
  std::int64_t first_ticks_ = 0;
  std::int64_t count_ = 0;
  double muxed_until_ = -HUGE_VAL;
  // Last, so that its thread ends first.
  EncoderQueue queue_;
};

}  // namespace surereel::detail
