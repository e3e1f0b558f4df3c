#pragma once

#include <deque>
#include <optional>

#include "decode/decoder.h"
#include "decode/software/error_watch.h"

namespace surereel::detail {

/// One of FFmpeg's decoders that need no hardware.
class SoftwareDecoder final : public Decoder {
 public:
  SoftwareDecoder(const DecoderSpec& spec, const std::string& source);

  [[nodiscard]] DecoderOutput decode(AVPacket& packet, std::int64_t tag, Call& call) override;
  void give_unvouched() override;
  [[nodiscard]] DecoderOutput drain(bool unvouched, Call& call) override;
  [[nodiscard]] bool forget() override;

 private:
  /// A null packet starts the drain.
  void exchange(const AVPacket* packet, DecoderOutput& output, Call& call);
  void note_fault(bool draining, DecoderOutput& output, const Call& call) const;
  void wait_for_threads(DecoderOutput& output, Call& call);
  void push_out_last_anchor(DecoderOutput& output, Call& call);

  const av::CodecTraits& traits_;
  std::int64_t pixel_limit_;
  bool forgets_;
  bool stamped_ = false;
  bool drain_drops_motion_;
  /// If so, the last packet that brought out an earlier one's picture: an I or P picture's.
  av::PacketPtr last_anchor_;
  /// A packet that holds no picture, or empty for a codec that has none.
  std::string filler_;
  std::optional<ErrorWatch> watch_;
  av::CodecContextPtr context_;
  av::FramePtr spare_ = av::make_frame();
  /// The tags of the last packets, one for each frame thread.
  std::deque<std::int64_t> in_flight_;
};

}  // namespace surereel::detail
