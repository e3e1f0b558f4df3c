#pragma once

#include <cstdint>
#include <deque>
#include <optional>

#include "av/decoder_choice.h"
#include "av/video_parameters.h"
#include "base/call.h"
#include "decode/damage_ledger.h"
#include "decode/software/error_watch.h"

namespace surereel::detail {

struct DecoderSettings {
  int threads = 1;
  std::int64_t pixel_limit = 0;
  bool no_hevc_slice_threads = false;
  /// Pictures must come out promptly, as from a camera.
  bool live = false;
};

struct Picture {
  av::FramePtr frame;
  /// The packet that it came from.
  SentPacket packet;
  bool damaged = false;
};

/// Turns packets into pictures, each known by its packet and flagged if damage may have reached it.
class Decoder {
 public:
  /// Throws UnsupportedError if the loaded FFmpeg cannot decode this codec.
  Decoder(const VideoParameters& coding, const DecoderSettings& settings,
          const std::string& source);

  /// Only after `receive` has come back empty. It overwrites the packet's pts.
  void send(AVPacket& packet, SentPacket sent);
  /// Says that no more packets will come, so that the pictures still inside come out.
  void drain();
  /// The same, for a caller that can tell which pictures are sound. After a start at a recovery
  /// point, FFmpeg 5's H.264 would drop those that it decoded before that point came out.
  void drain_everything();
  /// Empty when it needs a packet, or has ended.
  [[nodiscard]] std::optional<Picture> receive(Call& call);
  /// Forgets everything, ready for an entry point.
  void reset();

  [[nodiscard]] bool draining() const noexcept { return draining_; }
  [[nodiscard]] const DamageLedger& ledger() const noexcept { return ledger_; }
  [[nodiscard]] int threads() const noexcept { return settings_.threads; }

 private:
  /// False when FFmpeg has nothing to give.
  bool pull(Call& call);
  void note(int status);
  void discard_output();

  DecoderSettings settings_;
  std::optional<ErrorWatch> watch_;
  av::CodecContextPtr context_;
  DamageLedger ledger_;
  /// Out of the decoder, but waiting to learn whether their references were damaged.
  std::deque<Picture> held_;
  bool draining_ = false;
  bool ended_ = false;
  bool keyed_ = false;
  bool failing_ = false;
};

}  // namespace surereel::detail
