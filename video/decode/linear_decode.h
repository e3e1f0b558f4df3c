#pragma once

#include <deque>
#include <optional>

#include "decode/skipper.h"
#include "index/frame_clock.h"

namespace surereel::detail {

struct TimedPicture : Picture {
  double time = 0;
  double duration = 0;
};

/// Decodes from where a demuxer is to the end. From the start, it defines a stream's frames.
class LinearDecode {
 public:
  /// The demuxer and the parameters must outlive it. Unless the demuxer is at the start, it is at a
  /// keyframe that needs only the first packet's headers.
  LinearDecode(av::Demuxer& demuxer, const VideoParameters& video, const DecoderSettings& settings,
               bool from_start = true);

  /// Lost pictures come too, in their places. Empty at the end. After a failed read or a stop it
  /// can be called again. A stream that gives no picture at all is a FormatError. One that
  /// `wanted` refuses may come later as passed over.
  [[nodiscard]] std::optional<TimedPicture> next(Call& call, const PictureFilter& wanted = {});

  [[nodiscard]] bool times_have_fallen() const { return clock_.has_fallen(); }
  /// After the end: whether the file stopped early.
  [[nodiscard]] bool truncated() const { return cut_short_ || demuxer_.truncated(); }

 private:
  bool feed(const PictureFilter& wanted, Call& call);

  av::Demuxer& demuxer_;
  const VideoParameters& video_;
  /// It has no use for a decoder twice, and must not keep one's threads after the end.
  DecoderPool pool_{0};
  DecodeRun run_;
  FrameClock clock_;
  Skipper packets_{demuxer_, run_};
  /// Pictures wait here until they can be timed.
  std::deque<Picture> untimed_;
  /// After a seek, the stream is known to have pictures.
  bool gave_any_;
  bool cut_short_ = false;
};

/// These two time a stream's pictures, for a scan as for a decode.
[[nodiscard]] FrameClock clock_of(const av::Demuxer& demuxer, const VideoParameters& video);
[[nodiscard]] PacketTimes times_of(const Picture& picture, const VideoParameters& video);

/// Given the first picture that could be decoded, and its number. If frames before it were lost the
/// headers decide, since a sample table knows no better.
[[nodiscard]] Size size_of_frames(const AVFrame& first, std::int64_t number,
                                  const VideoParameters& video);

[[noreturn]] void throw_no_pictures(const std::string& source);

}  // namespace surereel::detail
