#pragma once

#include <cstdint>
#include <vector>

#include "av/video_parameters.h"
#include "base/call.h"

namespace surereel::detail {

struct DecoderSettings {
  int threads = 1;
  std::int64_t pixel_limit = 0;
  bool no_hevc_slice_threads = false;
  /// Pictures must come out promptly, as from a camera.
  bool live = false;
  /// Pictures must have their alpha.
  bool alpha = false;
  /// Pictures must have their motion vectors, which takes a decoder of one thread.
  bool motion = false;
  /// Nothing looks at the pixels, so the steps that only refine them are left out.
  bool rough = false;
};

/// All that a decoder is made for.
struct DecoderSpec {
  const VideoParameters& video;
  Headers headers;
  DecoderSettings settings;
  bool film_grain = false;

  /// FFmpeg's own VP8 and VP9 decoders pass over WebM's alpha.
  [[nodiscard]] bool needs_libvpx() const { return settings.alpha && video.has_alpha_stream; }
};

/// What a decoder has finished since it was last called. Packets are known by their tags.
struct DecoderOutput {
  struct Picture {
    av::FramePtr frame;
    std::int64_t tag = 0;
    bool flawed = false;
    /// Later packets than this had no part in its coming out, though threads may have had them.
    std::int64_t prompted_by = INT64_MAX;
    /// It came only because such pictures were asked for too.
    bool unvouched = false;
  };

  /// In the order in which they are shown.
  std::vector<Picture> pictures;
  /// Packets at which it found fault, whether or not their pictures come.
  std::vector<std::int64_t> faulty;
  /// It found fault with a packet that it still had, and cannot say which.
  bool unplaced_fault = false;
};

/// Packets in, tagged pictures out. Each kind has a folder of its own.
class Decoder {
 public:
  Decoder() = default;
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  virtual ~Decoder() = default;

  /// Tags rise. It may change the packet's properties.
  [[nodiscard]] virtual DecoderOutput decode(AVPacket& packet, std::int64_t tag, Call& call) = 0;
  /// From now on it gives the pictures too that it is not sure of, for a caller that can tell.
  virtual void give_unvouched() {}
  /// Gives up the pictures that are still inside. With `unvouched`, as after the above.
  [[nodiscard]] virtual DecoderOutput drain(bool unvouched, Call& call) = 0;
  /// Makes it as good as new for its spec, or returns false if it cannot be.
  [[nodiscard]] virtual bool forget() = 0;
};

}  // namespace surereel::detail
