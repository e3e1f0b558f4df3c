#pragma once

#include <functional>
#include <optional>

#include "av/demuxer.h"
#include "decode/software/software_decoder.h"
#include "index/frame_clock.h"

namespace surereel::detail {

struct TimedPicture : Picture {
  double time = 0;
  double duration = 0;
};

/// A start-to-end decode, which defines what the frames of a stream are.
class LinearDecode {
 public:
  using PacketObserver = std::function<void(const AVPacket&, const PacketFacts&)>;

  /// The demuxer must be at its start, and must outlive this.
  LinearDecode(av::Demuxer& demuxer, const DecoderSettings& settings, const std::string& source,
               PacketObserver observer = {});

  /// Empty at the end. After a failed read or a stop it can be called again. A stream that gives
  /// no picture at all is a FormatError.
  [[nodiscard]] std::optional<TimedPicture> next(Call& call);

  /// Pictures that were in the stream but never came out.
  [[nodiscard]] std::int64_t losses() const { return decoder_.ledger().losses(); }
  [[nodiscard]] bool repaired_times() const { return clock_.repaired(); }

 private:
  void feed(Call& call);

  av::Demuxer& demuxer_;
  VideoParameters coding_;
  PacketInspector inspector_;
  Decoder decoder_;
  FrameClock clock_;
  PacketObserver observer_;
  av::PacketPtr packet_ = av::make_packet();
  bool gave_any_ = false;
};

/// What the ledger needs to know of a packet.
[[nodiscard]] SentPacket describe_packet(std::int64_t number, const AVPacket& packet,
                                         const PacketFacts& facts);

[[noreturn]] void throw_no_pictures(const std::string& source);

}  // namespace surereel::detail
