#pragma once

#include <memory>
#include <optional>

#include "av/demuxer.h"
#include "base/call.h"
#include "decode/decoder.h"
#include "surereel/video_reader.h"

namespace surereel::detail {

/// The stream that a VideoReader is reading. One thread uses it at a time.
class Track {
 public:
  Track() = default;
  Track(const Track&) = delete;
  Track& operator=(const Track&) = delete;
  virtual ~Track() = default;

  [[nodiscard]] virtual std::optional<Frame> next(Call& call) = 0;
  virtual void seek(double seconds, SeekTo target, Call& call) = 0;
  /// After the end: whether the file stopped early.
  [[nodiscard]] virtual bool truncated() const = 0;
};

/// The demuxer is at the start of the chosen stream. It and the options must outlive the track.
[[nodiscard]] std::unique_ptr<Track> open_picture_track(av::Demuxer& demuxer,
                                                        const Options& options,
                                                        const DecoderSettings& settings,
                                                        Call& call);
[[nodiscard]] std::unique_ptr<Track> open_audio_track(av::Demuxer& demuxer, const Options& options,
                                                      Call& call);

}  // namespace surereel::detail
