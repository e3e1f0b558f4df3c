#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "av/demuxer.h"
#include "base/call.h"
#include "convert/recipe.h"
#include "decode/decoder.h"
#include "surereel/video_reader.h"

namespace surereel::detail {

/// All of a batch but its pixels, and the pictures to make those from.
struct DecodedBatch {
  std::shared_ptr<const Recipe> recipe{};
  std::vector<av::FramePtr> pictures{};
  Frames frames{};
};

/// The stream that a VideoReader is reading. One thread uses it at a time.
class Track {
 public:
  Track() = default;
  Track(const Track&) = delete;
  Track& operator=(const Track&) = delete;
  virtual ~Track() = default;

  [[nodiscard]] virtual std::optional<Frame> next(Call& call) = 0;
  /// It has no pictures at the end.
  [[nodiscard]] virtual DecodedBatch next_batch(const BatchOptions& options, Call& call) = 0;
  /// After `next_batch`: gets so many frames ready for the next, which throws what went wrong.
  virtual void decode_ahead(std::int64_t /*count*/, Call& /*call*/) {}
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
