#pragma once

#include <optional>
#include <span>
#include <vector>

#include "api/like_video.h"
#include "write/frame_times.h"
#include "write/given_sound.h"
#include "write/output_file.h"

namespace surereel::detail {

[[nodiscard]] Options shared_options_of(const WriterOptions& options);

struct GivenTimes {
  std::optional<std::span<const double>> pts{};
  /// Of the last picture, or 0 if that is not known.
  double duration = 0;
};

/// What a VideoWriter does, without its locks. The first pictures decide the stream: its size, its
/// pixel format, and by whether they come with times, its clock. So the file is opened only then.
class Writer {
 public:
  /// It refuses all that it can without a picture.
  Writer(const std::filesystem::path& path, std::optional<Size> size, WriterOptions options,
         int audio_channels, const Stop& stop, Call& call);
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  ~Writer();

  /// (T, H, W, C).
  void write(const Tensor& pictures, const GivenTimes& times, Call& call);
  void write_audio(const Tensor& samples, Call& call);
  void finish(Call& call);

  [[nodiscard]] std::int64_t count() const { return file_ ? file_->count() : 0; }
  /// Since the first frame.
  [[nodiscard]] double last_time() const;
  /// A call failed after it had begun to write. The file can be finished, but takes no more.
  [[nodiscard]] bool cut_short() const noexcept { return cut_short_; }

 private:
  /// Of frames that come without times.
  [[nodiscard]] std::vector<double> next_times(std::int64_t count) const;
  void check_kind(const Tensor& pictures) const;
  void require_whole(const Call& call) const;
  [[nodiscard]] PictureEncoding describe_stream(const Tensor& pictures) const;
  void choose_clock(PictureEncoding& stream, const GivenTimes& times, Call& call);
  void open(const PictureEncoding& stream, Call& call);

  WriterOptions options_;
  const int channels_;
  const std::filesystem::path path_;
  const AVOutputFormat& container_;
  const AVCodec* encoder_ = nullptr;
  std::optional<AVPixelFormat> asked_pixels_;
  std::optional<LikeVideo> like_;
  std::optional<Size> size_;
  std::vector<Tensor> early_sound_;

  /// What the first pictures decided.
  DType dtype_ = DType::UInt8;
  std::int64_t colours_ = 0;
  double fps_ = 0;
  bool follows_like_ = false;
  double start_ = 0;
  std::optional<FrameTimes> times_;
  std::unique_ptr<SoundSource> sound_;
  std::optional<OutputFile> file_;

  double last_duration_ = 0;
  bool cut_short_ = false;
};

}  // namespace surereel::detail
