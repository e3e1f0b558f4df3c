#pragma once

#include <functional>
#include <optional>

#include "decode/decode_run.h"
#include "index/frame_clock.h"

namespace surereel::detail {

struct TimedPicture : Picture {
  double time = 0;
  double duration = 0;
};

using PictureObserver = std::function<void(const TimedPicture&)>;

/// A start-to-end decode, which defines what the frames of a stream are.
class LinearDecode {
 public:
  /// It sees each packet before the decoder does.
  using Observer = std::function<void(const AVPacket&, const PacketFacts&, const PacketInspector&)>;

  /// The demuxer must be at its start. It and the parameters must outlive this.
  LinearDecode(av::Demuxer& demuxer, const VideoParameters& video, const DecoderSettings& settings,
               Observer observer = {});

  /// Lost pictures come too, in their places. Empty at the end. After a failed read or a stop it
  /// can be called again. A stream that gives no picture at all is a FormatError.
  [[nodiscard]] std::optional<TimedPicture> next(Call& call);

  [[nodiscard]] bool repaired_times() const { return clock_.repaired() || retimed_; }

 private:
  void feed(Call& call);

  av::Demuxer& demuxer_;
  /// It has no use for a decoder twice, and must not keep one's threads after the end.
  DecoderPool pool_{0};
  DecodeRun run_;
  FrameClock clock_;
  Observer observer_;
  /// If not, a picture's dts is its own packet's. The one that dav1d gives depends on its threads.
  bool reorders_;
  av::PacketPtr packet_ = av::make_packet();
  bool gave_any_ = false;
  bool retimed_ = false;
};

[[noreturn]] void throw_no_pictures(const std::string& source);

}  // namespace surereel::detail
