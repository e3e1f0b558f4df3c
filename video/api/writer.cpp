#include "api/writer.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <stdexcept>

#include "api/setup.h"
#include "base/finally.h"
#include "base/tensor_spec.h"
#include "surereel/error.h"
#include "write/encoder_choice.h"
#include "write/pixel_choice.h"
#include "write/write_checks.h"

namespace surereel::detail {
namespace {

struct OpenWriters {
  std::atomic<int> count = 0;
};

/// Not what the budget has left, since the reader that feeds a writer has taken all of that, and
/// mostly waits for the encoder.
int threads_for_a_writer() {
  constexpr int kMostUseful = 16;
  return std::clamp(usable_cores() / std::max(process_wide<OpenWriters>().count.load(), 1), 1,
                    kMostUseful);
}

/// What the times of the first frames suggest, or 0.
double rate_among(const GivenTimes& times) {
  const std::span<const double> pts = times.pts.value_or(std::span<const double>());
  const double gap = pts.size() > 1
                         ? (pts.back() - pts.front()) / static_cast<double>(pts.size() - 1)
                         : times.duration;
  return gap > 0 ? std::clamp(1 / gap, 0.01, 1000.0) : 0;
}

Tensor copy_of_samples(const Tensor& samples) {
  Tensor copy = Tensor::empty(DType::Float32, samples.shape());
  auto* to = copy.data_as<float>();
  for (std::int64_t c = 0; c < samples.shape()[0]; ++c) {
    for (std::int64_t i = 0; i < samples.shape()[1]; ++i) {
      *to++ = samples.data_as<float>()[c * samples.strides()[0] + i * samples.strides()[1]];
    }
  }
  return copy;
}

}  // namespace

Options shared_options_of(const WriterOptions& options) {
  return {.num_threads = options.num_threads,
          .timeout = options.timeout,
          .on_warning = options.on_warning};
}

Writer::Writer(const std::filesystem::path& path, std::optional<Size> size, WriterOptions options,
               int audio_channels, const Stop& stop, Call& call)
    : options_(std::move(options)),
      channels_(audio_channels),
      path_(std::filesystem::absolute(path)),
      container_(choose_container(path.string())),
      size_(size) {
  if (size && std::min(size->height, size->width) < 1) {
    throw std::invalid_argument("the pictures have no pixels");
  }
  if (options_.fps != 0) {
    validate_fps(options_.fps);
    check_frame_length(container_, 1 / options_.fps);
  }
  validate_sound(channels_, options_.sample_rate);
  prepare_to_read(shared_options_of(options_), call);
  if (options_.lossless) options_.video = lossless_video(options_.video, container_, call);
  encoder_ = &choose_encoder(options_.video.codec, AVMEDIA_TYPE_VIDEO, container_, call);
  asked_pixels_ = take_pixel_option(*encoder_, options_.video.options);
  if (options_.like) like_.emplace(path_, options_, stop, call);
  const StagedFile can_be_made(path);
  ++process_wide<OpenWriters>().count;
}

Writer::~Writer() { --process_wide<OpenWriters>().count; }

void Writer::require_whole(const Call& call) const {
  if (cut_short_) throw CancelledError(call.source(), "a call failed, so it can only be finished");
}

void Writer::check_kind(const Tensor& pictures) const {
  const Shape& shape = pictures.shape();
  if (size_ && (shape[1] != size_->height || shape[2] != size_->width)) {
    throw std::invalid_argument(fmt::format("frames must be {} high and {} wide, not {} and {}",
                                            size_->height, size_->width, shape[1], shape[2]));
  }
  if (file_ && (pictures.dtype() != dtype_ || shape[3] != colours_)) {
    throw std::invalid_argument(
        fmt::format("frames must be {} with {} channels, as the first was, not {} with {}",
                    name_of(dtype_), colours_, name_of(pictures.dtype()), shape[3]));
  }
}

PictureEncoding Writer::describe_stream(const Tensor& pictures) const {
  const Shape& shape = pictures.shape();
  const PixelNeeds needs{
      .given = {.depth = pictures.dtype() == DType::UInt8 ? 8 : 16,
                .colour = {shape[3] == 1 ? Colour::Model::Gray : Colour::Model::Rgb}},
      // An extension such as .yuv implies a lossless codec, but not RGB.
      .lossless = options_.lossless ||
                  (is_lossless(*encoder_) && !is_one_of(container_, {"rawvideo", "yuv4mpegpipe"}))};
  if (options_.lossless && asked_pixels_ && !keeps_pixels(*asked_pixels_, needs)) {
    throw std::invalid_argument(fmt::format("the pixel format {} would lose some of these frames",
                                            av_get_pix_fmt_name(*asked_pixels_)));
  }
  const Size size{static_cast<int>(shape[1]), static_cast<int>(shape[2])};
  constexpr int kMostQueued = 64;
  return {
      .codec = encoder_,
      .options = options_.video.options,
      .pixels = asked_pixels_ ? *asked_pixels_ : choose_pixel_format(*encoder_, container_, needs),
      .size = size,
      .pixel_aspect = like_ ? like_->pixel_aspect(size) : 0,
      .threads = options_.num_threads > 0 ? options_.num_threads : threads_for_a_writer(),
      .most_queued = kMostQueued};
}

void Writer::choose_clock(PictureEncoding& stream, const GivenTimes& times, Call& call) {
  const bool timed = times.pts.has_value();
  if (like_ && !timed) like_->index(call);
  fps_ = options_.fps > 0 ? options_.fps : like_ ? like_->fps().value_or(0) : 0;
  follows_like_ = like_ && !timed && options_.fps == 0 && !like_->has_constant_rate();
  stream.uneven = (timed || follows_like_) && keeps_any_times(container_, *encoder_);
  stream.fps = fps_ > 0 ? fps_ : rate_among(times);
  // Where frames have their own times, the rate is only a hint to the encoder.
  constexpr double kUsualRate = 30;
  if (stream.fps == 0 && stream.uneven) stream.fps = kUsualRate;
  if (stream.fps == 0) throw std::invalid_argument("frames need pts, or the writer fps or like");
  stream.fps = std::clamp(stream.fps, 0.001, 65535.0);
  if (!timed) check_frame_length(container_, 1 / stream.fps);
  // An MP4 counts a pause in 32 bits.
  if (stream.uneven) stream.ticks_per_second = stream.fps < 1 ? 1000 : finest_clock(*encoder_);

  start_ = timed ? times.pts->front() : like_ ? like_->times().front() : 0;
  const double origin = timed && start_ > 0 ? 0 : start_;
  if (timed && origin < 0) {
    call.warn(WarningCode::Copy,
              fmt::format("pts start below 0, so the file's are all {:g} s later", -origin));
  }
  times_.emplace(container_, stream.tick(), !stream.uneven, origin);
}

std::vector<double> Writer::next_times(std::int64_t count) const {
  std::vector<double> times;
  std::optional<double> last = times_->last_time();
  for (std::int64_t frame = this->count(); std::ssize(times) < count; ++frame) {
    if (follows_like_ && frame < std::ssize(like_->times())) {
      last = like_->times()[frame];
    } else if (fps_ > 0) {
      last = last ? *last + 1 / av_q2d(rate_as_fraction(fps_)) : start_;
    } else {
      throw std::invalid_argument("frames need pts, or the writer fps or like");
    }
    times.push_back(*last);
  }
  return times;
}

void Writer::open(const PictureEncoding& stream, Call& call) {
  if (channels_ > 0) {
    sound_ = std::make_unique<GivenSound>(channels_, options_, start_ - times_->origin());
  } else if (like_ && options_.carry_audio && container_.audio_codec != AV_CODEC_ID_NONE) {
    sound_ = like_->sound(times_->origin(), start_, container_, call);
  }
  file_.emplace(path_, stream, sound_.get(), FileSettings(), call);
  size_ = stream.size;
}

void Writer::write(const Tensor& pictures, const GivenTimes& times, Call& call) {
  require_whole(call);
  check_kind(pictures);
  const std::int64_t count = pictures.shape()[0];
  if (times.pts && std::ssize(*times.pts) != count) {
    throw std::invalid_argument(fmt::format("pts must have a time for each of {} frames, not {}",
                                            count, times.pts->size()));
  }
  if (count == 0) return;
  std::optional<PictureEncoding> stream;
  if (!file_) choose_clock(stream.emplace(describe_stream(pictures)), times, call);
  const std::vector<double> seconds =
      times.pts ? std::vector(times.pts->begin(), times.pts->end()) : next_times(count);
  const std::vector<std::int64_t> ticks = times_->ticks_for(seconds);
  if (stream) {
    open(*stream, call);
    dtype_ = pictures.dtype();
    colours_ = pictures.shape()[3];
  }

  cut_short_ = true;
  for (const Tensor& samples : std::exchange(early_sound_, {})) {
    dynamic_cast<GivenSound&>(*sound_).write(samples, call);
  }
  last_duration_ = 0;
  for (std::int64_t frame = 0; frame < count; ++frame) {
    file_->draw(pictures[frame], call);
    // A picture may have been taken although the call was then stopped.
    const Finally note([&, before = file_->count()] {
      if (file_->count() > before) times_->advance(seconds[frame], ticks[frame]);
    });
    file_->send(ticks[frame], call);
  }
  last_duration_ = times.duration;
  cut_short_ = false;
}

void Writer::write_audio(const Tensor& samples, Call& call) {
  require_whole(call);
  if (channels_ == 0) {
    throw std::invalid_argument("a writer of sound needs audio_fps and audio_channels");
  }
  if (channels_of(samples) != channels_) {
    throw std::invalid_argument(fmt::format("samples must be ({}, samples), not {}", channels_,
                                            to_string(spec_of(samples))));
  }
  check_level(samples, options_.audio);
  if (!file_) return early_sound_.push_back(copy_of_samples(samples));
  cut_short_ = true;
  dynamic_cast<GivenSound&>(*sound_).write(samples, call);
  cut_short_ = false;
}

double Writer::last_time() const { return times_->last_time().value_or(start_) - start_; }

void Writer::finish(Call& call) {
  if (count() == 0) throw std::invalid_argument("a video needs at least one picture");
  // A rate that was given says more than the last gap, and that of `like` less.
  double duration = last_duration_;
  for (const double guess :
       {options_.fps > 0 ? 1 / options_.fps : 0, times_->last_gap(), 1 / (fps_ > 0 ? fps_ : 30)}) {
    if (!(duration > 0)) duration = guess;
  }
  const std::int64_t end = times_->end_after(duration);
  file_->finish(end, times_->seconds_at(end), call);
}

}  // namespace surereel::detail
