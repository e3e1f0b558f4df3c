#include <algorithm>
#include <atomic>
#include <stdexcept>

#include "api/writer.h"
#include "base/finally.h"
#include "surereel/error.h"
#include "write/write_checks.h"

namespace surereel {

using detail::Call;
using detail::Writer;

class VideoWriter::State {
 public:
  State(const std::filesystem::path& path, const WriterOptions& writer_options)
      : name(Source(path).name()),
        options(detail::shared_options_of(writer_options)),
        layout(writer_options.layout),
        keep_partial(writer_options.keep_partial) {}

  void open(const std::filesystem::path& path, std::optional<Size> size,
            const WriterOptions& writer_options, int audio_channels, const Stop& stop) {
    Call call(name, options, stop, counters);
    call.run([&] {
      writer = std::make_unique<Writer>(path, size, writer_options, audio_channels, stop, call);
    });
  }

  /// `work` takes the call.
  void run(const Stop& stop, auto work) {
    if (generation.inherited()) {
      throw UnsupportedError(name,
                             "a VideoWriter cannot be used after a fork; open it in the child");
    }
    Call call(name, options, stop, counters, discarded.get_token());
    const detail::Finally tidy([this] { drop_if_discarded(); });
    call.run([&] {
      const auto lock = mutex.lock(call);
      if (!writer) throw CancelledError(name, "it was finished, or a call failed; open it again");
      const detail::Finally settle([this] {
        if (writer) count = writer->count();
        // So that a file with a hole in it is never finished.
        if (writer && writer->cut_short() && !keep_partial) writer.reset();
      });
      work(call);
    });
  }

  void write(const Tensor& pictures, const detail::GivenTimes& times, const Stop& stop) {
    run(stop, [&](Call& call) { writer->write(pictures, times, call); });
  }

  void drop_if_discarded() {
    if (!discarded.stop_requested()) return;
    if (const auto lock = mutex.try_lock()) writer.reset();
  }

  const std::string name;
  Options options;
  const Layout layout;
  const bool keep_partial;
  detail::ForkGeneration generation;
  detail::Counters counters;
  std::stop_source discarded;
  std::atomic<std::int64_t> count = 0;
  detail::PatientMutex mutex;
  std::unique_ptr<Writer> writer;
};

VideoWriter::VideoWriter(const std::filesystem::path& path, const WriterOptions& options,
                         int audio_channels, const Stop& stop)
    : state_(std::make_unique<State>(path, options)) {
  state_->open(path, std::nullopt, options, audio_channels, stop);
}

VideoWriter::VideoWriter(const std::filesystem::path& path, Size size, const WriterOptions& options,
                         int audio_channels, const Stop& stop)
    : state_(std::make_unique<State>(path, options)) {
  state_->open(path, size, options, audio_channels, stop);
}

VideoWriter::VideoWriter(VideoWriter&&) noexcept = default;

VideoWriter& VideoWriter::operator=(VideoWriter&& other) noexcept {
  VideoWriter replaced(std::move(other));
  std::swap(state_, replaced.state_);
  return *this;
}

VideoWriter::~VideoWriter() {
  if (!state_) return;
  if (state_->generation.inherited()) {
    // In a forked child, the encoder's threads and the temporary file are the parent's.
    // NOLINTNEXTLINE(bugprone-unused-return-value)
    static_cast<void>(state_.release());
  } else if (state_->keep_partial && state_->writer && size() > 0) {
    // The handler may be gone by now.
    state_->options.on_warning = nullptr;
    try {
      finish();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the file is then discarded
    }
  }
}

void VideoWriter::write(const Tensor& pictures, const Stop& stop) {
  state_->write(detail::pictures_in(pictures, state_->layout), {}, stop);
}

void VideoWriter::write(const Tensor& pictures, std::span<const double> pts, const Stop& stop) {
  state_->write(detail::pictures_in(pictures, state_->layout), {pts}, stop);
}

void VideoWriter::write(const Frames& frames, const Stop& stop) {
  state_->write(detail::pictures_in(frames.data, state_->layout, frames.pts.size()),
                {frames.pts, frames.duration.empty() ? 0 : frames.duration.back()}, stop);
}

void VideoWriter::write(const Frame& frame, const Stop& stop) {
  write(Frames{.data = frame.data, .pts = {frame.pts}, .duration = {frame.duration}}, stop);
}

void VideoWriter::write_audio(const Tensor& samples, const Stop& stop) {
  state_->run(stop, [&](Call& call) { state_->writer->write_audio(samples, call); });
}

void VideoWriter::finish(const Stop& stop) {
  // Finishing is all that keeps a recording, and takes a moment, so a second Ctrl-C waits for it.
  const Stop patient{.timeout = stop.timeout, .token = stop.token};
  state_->run(state_->keep_partial ? patient : stop,
              [&](Call& call) { std::exchange(state_->writer, nullptr)->finish(call); });
}

void VideoWriter::discard() {
  if (state_->generation.inherited()) return;
  state_->discarded.request_stop();
  state_->drop_if_discarded();
}

std::int64_t VideoWriter::size() const noexcept { return state_->count; }

void write_video(const std::filesystem::path& path, const Tensor& pictures,
                 const WriterOptions& options, const Tensor& audio, const Stop& stop) {
  const Tensor frames = detail::pictures_in(pictures, options.layout);
  const int channels =
      audio.defined() && audio.element_count() > 0 ? detail::channels_of(audio) : 0;
  const std::string name = Source(path).name();
  const Options shared = detail::shared_options_of(options);
  detail::Counters counters;
  Call call(name, shared, stop, counters);
  call.run([&] {
    Writer writer(path, std::nullopt, options, channels, stop, call);
    // In step with the pictures, so that the muxer need not hold either back.
    auto write_audio_until = [&, written = std::int64_t{0}](double seconds) mutable {
      if (channels == 0) return;
      const auto due = static_cast<std::int64_t>(std::min(seconds * options.sample_rate.value_or(0),
                                                          static_cast<double>(audio.shape()[1])));
      const std::shared_ptr<void> first(audio.owner(),
                                        audio.data_as<float>() + written * audio.strides()[1]);
      writer.write_audio({first, DType::Float32, {channels, due - written}, audio.strides()}, call);
      written = due;
    };
    for (std::int64_t i = 0; i < frames.shape()[0]; ++i) {
      writer.write(detail::pictures_in(frames[i], Layout::HWC), {}, call);
      write_audio_until(writer.last_time());
    }
    write_audio_until(HUGE_VAL);
    writer.finish(call);
  });
}

}  // namespace surereel
