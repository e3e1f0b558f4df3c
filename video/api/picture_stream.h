#pragma once

#include <cmath>
#include <optional>

#include "decode/linear_decode.h"
#include "fetch/open_stream.h"
#include "surereel/video_reader.h"

namespace surereel::detail {

struct StreamedPicture : TimedPicture {
  /// How many have come before it since the last seek.
  std::int64_t number = 0;
  /// As `Frame::index`.
  std::int64_t index = -1;
};

/// A reader's pictures in order, from wherever it has sought. It seeks by the container's own index
/// while that can vouch for the pictures and their times, and from then on by an index of ours.
class PictureStream {
 public:
  /// The demuxer is at the start of the stream. It and the options must outlive this.
  PictureStream(av::Demuxer& demuxer, const Options& options, const DecoderSettings& settings)
      : demuxer_(demuxer), options_(options), settings_(settings) {}

  /// One that `wanted` refuses may come as passed over.
  [[nodiscard]] std::optional<StreamedPicture> next(const PictureFilter& wanted, Call& call);
  void seek(double seconds, SeekTo target, Call& call);

  /// That of the stream's first picture, once any has been given.
  [[nodiscard]] const av::PictureFormat& format() const { return *format_; }
  [[nodiscard]] bool truncated() const;

 private:
  struct Seek {
    double seconds = -HUGE_VAL;
    SeekTo target = SeekTo::Frame;
  };

  const VideoParameters& video(Call& call);
  std::optional<TimedPicture> next_linear(const PictureFilter& wanted, Call& call);
  std::optional<TimedPicture> next_indexed(const PictureFilter& wanted, Call& call);
  /// Whether a picture that came after a seek by the container is surely the straight read's.
  [[nodiscard]] bool can_vouch_for(const std::optional<TimedPicture>& picture) const;
  bool seek_by_container(Call& call);
  void seek_by_index(Call& call);

  av::Demuxer& demuxer_;
  const Options& options_;
  DecoderSettings settings_;
  std::optional<VideoParameters> video_;
  std::optional<av::PictureFormat> format_;
  /// The time, on the file's clock, at which the reader's reads 0.
  std::optional<double> origin_;

  Seek seek_;
  /// Whether the demuxer has been moved, so that it takes an index to number the frames.
  bool moved_ = false;
  /// A seek failed part way, and is to be made again.
  bool seeking_ = false;
  /// Since the last seek: the pictures that were decoded, those that were given, the time of the
  /// first that was given, and the last time.
  std::int64_t decoded_ = 0;
  std::int64_t given_ = 0;
  double first_time_ = 0;
  double last_time_ = -HUGE_VAL;

  std::optional<LinearDecode> linear_;
  int linear_threads_ = 0;
  std::optional<OpenStream> indexed_;
  FrameNumber next_frame_ = 0;
};

}  // namespace surereel::detail
