#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "api/setup.h"
#include "base/finally.h"
#include "base/tensor_spec.h"
#include "surereel/error.h"
#include "surereel/writer.h"
#include "write/output_file.h"
#include "write/write_checks.h"

namespace surereel {
namespace {

using detail::Call;
using detail::OutputFile;

Options shared_options_of(const WriterOptions& options) {
  return {.num_threads = options.num_threads,
          .timeout = options.timeout,
          .on_warning = options.on_warning};
}

std::unique_ptr<OutputFile> open_output(const std::filesystem::path& path, Size size, int channels,
                                        const WriterOptions& options, Call& call) {
  detail::validate_writing(size, channels, options);
  detail::prepare_to_read(shared_options_of(options), call);
  return std::make_unique<OutputFile>(path, size, channels, options, call);
}

}  // namespace

class VideoWriter::State {
 public:
  State(const std::filesystem::path& path, Size picture_size, int audio_channels,
        const WriterOptions& writer_options)
      : name(Source(path).name()),
        options(shared_options_of(writer_options)),
        size(picture_size),
        channels(audio_channels) {}

  /// `work` takes the output and the call.
  void run(const Stop& stop, auto work) {
    if (generation.inherited()) {
      throw UnsupportedError(name,
                             "a VideoWriter cannot be used after a fork; open it in the child");
    }
    Call call(name, options, stop, counters, closed.get_token());
    const detail::Finally tidy([this] { discard_if_closed(); });
    call.run([&] {
      const auto lock = mutex.lock(call);
      // It comes back only if the work succeeds, so a file with a hole in it is never finished.
      std::unique_ptr<OutputFile> held = std::move(output);
      if (!held) throw CancelledError(name, "it was finished, or a call failed; open it again");
      work(held, call);
      output = std::move(held);
    });
  }

  void discard_if_closed() {
    if (!closed.stop_requested()) return;
    if (const auto lock = mutex.try_lock()) output.reset();
  }

  const std::string name;
  const Options options;
  const Size size;
  const int channels;
  detail::ForkGeneration generation;
  detail::Counters counters;
  std::stop_source closed;
  detail::PatientMutex mutex;
  std::unique_ptr<OutputFile> output;
};

VideoWriter::VideoWriter(const std::filesystem::path& path, Size size, const WriterOptions& options,
                         int audio_channels, const Stop& stop)
    : state_(std::make_unique<State>(path, size, audio_channels, options)) {
  Call call(state_->name, state_->options, stop, state_->counters);
  call.run([&] { state_->output = open_output(path, size, audio_channels, options, call); });
}

VideoWriter::VideoWriter(VideoWriter&&) noexcept = default;

VideoWriter& VideoWriter::operator=(VideoWriter&& other) noexcept {
  VideoWriter replaced(std::move(other));
  std::swap(state_, replaced.state_);
  return *this;
}

VideoWriter::~VideoWriter() {
  // In a forked child, the encoder's threads and the temporary file are the parent's.
  // NOLINTNEXTLINE(bugprone-unused-return-value)
  if (state_ && state_->generation.inherited()) static_cast<void>(state_.release());
}

void VideoWriter::write(const Tensor& pictures, const Stop& stop) {
  if (detail::size_of_pictures(pictures, 3) != state_->size) {
    throw std::invalid_argument(fmt::format("pictures must be {} high and {} wide, not {}",
                                            state_->size.height, state_->size.width,
                                            to_string(detail::spec_of(pictures))));
  }
  state_->run(stop, [&](const auto& output, Call& call) {
    if (pictures.shape().size() == 3) return output->pictures.write(pictures, call);
    for (std::int64_t i = 0; i < pictures.shape()[0]; ++i)
      output->pictures.write(pictures[i], call);
  });
}

void VideoWriter::write_audio(const Tensor& samples, const Stop& stop) {
  if (detail::channels_of(samples) != state_->channels) {
    throw std::invalid_argument(fmt::format("the writer was opened for {} audio channels, not {}",
                                            state_->channels, to_string(detail::spec_of(samples))));
  }
  state_->run(stop, [&](const auto& output, Call& call) {
    output->audio->write(samples, 0, samples.shape()[1], call);
  });
}

void VideoWriter::finish(const Stop& stop) {
  state_->run(stop, [](auto& output, Call& call) { std::exchange(output, nullptr)->finish(call); });
}

void VideoWriter::close() {
  if (state_->generation.inherited()) return;
  state_->closed.request_stop();
  state_->discard_if_closed();
}

void write_video(const std::filesystem::path& path, const Tensor& pictures,
                 const WriterOptions& options, const Tensor& audio, const Stop& stop) {
  const Size size = detail::size_of_pictures(pictures, 4);
  const int channels =
      audio.defined() && audio.element_count() > 0 ? detail::channels_of(audio) : 0;
  const std::string name = Source(path).name();
  const Options shared = shared_options_of(options);
  detail::Counters counters;
  Call call(name, shared, stop, counters);
  call.run([&] {
    const auto output = open_output(path, size, channels, options, call);
    // In step with the pictures, so that the muxer need not hold either back.
    const auto samples_before = [&](std::int64_t picture) {
      if (picture == pictures.shape()[0]) return audio.shape()[1];
      const double seconds = static_cast<double>(picture) / options.fps;
      return static_cast<std::int64_t>(
          std::min(seconds * *options.sample_rate, static_cast<double>(audio.shape()[1])));
    };
    for (std::int64_t i = 0; i < pictures.shape()[0]; ++i) {
      output->pictures.write(pictures[i], call);
      if (channels > 0) output->audio->write(audio, samples_before(i), samples_before(i + 1), call);
    }
    output->finish(call);
  });
}

}  // namespace surereel
