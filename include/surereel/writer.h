#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "surereel/export.h"
#include "surereel/options.h"
#include "surereel/picture.h"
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
  double fps = 0;
  Encoding video{};
  /// Needed for audio.
  std::optional<int> sample_rate{};
  Encoding audio{};
  /// 0 draws on the process's budget.
  int num_threads = 0;
  /// Allowed for each call.
  std::optional<Seconds> timeout{};
  WarningHandler on_warning{};
};

/// Writes under a temporary name that `finish()` renames, so until then a file that is already at
/// the path stays whole. The path's extension chooses the container. It has one producer, though
/// `close()` may come from any thread. After a call fails, what was written is discarded.
class SUREREEL_API VideoWriter {
 public:
  VideoWriter(const std::filesystem::path& path, Size size, const WriterOptions& options,
              int audio_channels = 0, const Stop& stop = {});
  VideoWriter(VideoWriter&&) noexcept;
  VideoWriter& operator=(VideoWriter&&) noexcept;
  VideoWriter(const VideoWriter&) = delete;
  VideoWriter& operator=(const VideoWriter&) = delete;
  ~VideoWriter();

  /// (H, W, 3) or (T, H, W, 3) uint8 RGB, with any strides.
  void write(const Tensor& pictures, const Stop& stop = {});
  /// (channels, samples) float32 from -1 to 1. Give it about as fast as the pictures.
  void write_audio(const Tensor& samples, const Stop& stop = {});
  void finish(const Stop& stop = {});
  /// Cancels a call in progress, and discards the file unless it was finished.
  void close();

 private:
  class State;
  std::unique_ptr<State> state_;
};

/// Writes (T, H, W, 3) uint8 RGB, with (channels, samples) float32 if `audio` is defined.
SUREREEL_API void write_video(const std::filesystem::path& path, const Tensor& pictures,
                              const WriterOptions& options, const Tensor& audio = {},
                              const Stop& stop = {});

/// Writes (channels, samples) float32 alone, as in a .wav or .mp3. What `options` says of pictures
/// is ignored.
SUREREEL_API void write_audio(const std::filesystem::path& path, const Tensor& samples,
                              const WriterOptions& options, const Stop& stop = {});

}  // namespace surereel
