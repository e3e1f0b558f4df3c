#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "surereel/export.h"
#include "surereel/frame.h"
#include "surereel/options.h"
#include "surereel/picture.h"
#include "surereel/source.h"
#include "surereel/tensor.h"

namespace surereel {

struct Encoding {
  /// An encoder ("libx264") or a codec ("h264"). Empty is the default, or another if that is
  /// missing or the container cannot hold it.
  std::string codec{};
  /// FFmpeg's options for it, such as "crf" or "pix_fmt". One that it lacks draws a warning.
  std::map<std::string, std::string> options{};
};

/// Fields are only ever added at the end.
struct WriterOptions {
  /// With 0, frames need their times, or `like` gives them.
  double fps = 0;
  Encoding video{};
  /// Needed for audio.
  std::optional<int> sample_rate{};
  Encoding audio{};
  /// 0 shares the cores among the writers that are open.
  int num_threads = 0;
  /// Allowed for each call.
  std::optional<Seconds> timeout{};
  WarningHandler on_warning = print_warning;
  /// Of the tensors that are written. `Frames` may have any.
  Layout layout = Layout::HWC;
  /// Chooses a codec and a pixel format that read back bit for bit.
  bool lossless = false;
  /// A writer that is destroyed unfinished, as by an exception, finishes its file. So can one whose
  /// last call was stopped.
  bool keep_partial = false;
  /// The video that the frames were made from. It gives their times if they come without, and at
  /// the same size the pixel aspect. Times that are given are on its clock.
  std::optional<Source> like{};
  /// Its sound is carried over for the span that is written, unless the writer is given other.
  bool carry_audio = true;
  /// How it is read.
  Options like_options{};
};

/// Writes under a temporary name that `finish()` renames, so until then a file that is already at
/// the path stays whole. The path's extension chooses the container. It encodes on a thread of its
/// own, so a call returns once its frames are queued. It has one producer, though `discard()` may
/// come from any thread. An argument that is refused costs nothing; after any other failure, what
/// was written is discarded.
class SUREREEL_API VideoWriter {
 public:
  /// The first frame gives the size.
  VideoWriter(const std::filesystem::path& path, const WriterOptions& options,
              int audio_channels = 0, const Stop& stop = {});
  VideoWriter(const std::filesystem::path& path, Size size, const WriterOptions& options,
              int audio_channels = 0, const Stop& stop = {});
  VideoWriter(VideoWriter&&) noexcept;
  VideoWriter& operator=(VideoWriter&&) noexcept;
  VideoWriter(const VideoWriter&) = delete;
  VideoWriter& operator=(const VideoWriter&) = delete;
  ~VideoWriter();

  /// One picture or several, grey or RGB, uint8 or uint16, with any strides. All are of the first
  /// one's kind. They follow the last at the writer's rate.
  void write(const Tensor& pictures, const Stop& stop = {});
  /// With a time for each, in seconds. Times never fall.
  void write(const Tensor& pictures, std::span<const double> pts, const Stop& stop = {});
  /// At their own times.
  void write(const Frames& frames, const Stop& stop = {});
  void write(const Frame& frame, const Stop& stop = {});
  /// (channels, samples) float32 from -1 to 1. Give it about as fast as the pictures.
  void write_audio(const Tensor& samples, const Stop& stop = {});
  void finish(const Stop& stop = {});
  /// Cancels a call in progress, and drops the file unless it was finished.
  void discard();
  /// The frames that it has taken.
  [[nodiscard]] std::int64_t size() const noexcept;

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// Writes pictures as a VideoWriter does, with (channels, samples) float32 if `audio` is defined.
SUREREEL_API void write_video(const std::filesystem::path& path, const Tensor& pictures,
                              const WriterOptions& options, const Tensor& audio = {},
                              const Stop& stop = {});

/// Writes (channels, samples) float32 alone, as in a .wav or .mp3. What `options` says of pictures
/// is ignored.
SUREREEL_API void write_audio(const std::filesystem::path& path, const Tensor& samples,
                              const WriterOptions& options, const Stop& stop = {});

}  // namespace surereel
