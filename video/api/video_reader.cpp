#include "surereel/video_reader.h"

#include <cmath>
#include <future>
#include <stdexcept>
#include <thread>

#include "api/clock.h"
#include "api/results.h"
#include "api/setup.h"
#include "api/track.h"
#include "base/finally.h"
#include "base/per_process.h"
#include "surereel/error.h"

namespace surereel {

using detail::Call;

class VideoReader::State {
 public:
  State(const Source& source, Options reader_options)
      : name(source.name()),
        options(std::move(reader_options)),
        calls_back(std::holds_alternative<std::shared_ptr<Source::Reader>>(source.origin())) {}
  State(const State&) = delete;
  State& operator=(const State&) = delete;
  ~State() {
    closed.request_stop();
    if (worker.joinable()) worker.join();
  }

  template <class Work>
  std::invoke_result_t<Work, Call&> run(const Stop& stop, Work&& work) {
    if (generation.inherited()) {
      throw UnsupportedError(name,
                             "a VideoReader cannot be used after a fork, since its decoder "
                             "stayed in the parent; open it in the child, or use Video");
    }
    Call call(name, options, stop, counters, closed.get_token());
    const detail::Finally tidy([this] { free_if_closed(); });
    return call.run([&] {
      const auto lock = mutex.lock(call);
      call.check();  // it may have been closed during the wait
      return work(call);
    });
  }

  void open(const Source& source, Call& call) {
    settings = detail::prepare_to_read(options, call);
    const auto choice = av::StreamChoice::parse(options.stream);
    const auto probing =
        options.picture.pixels == Pixels::Yuv ? av::Probing::Always : av::Probing::ButForPixels;
    demuxer = std::make_unique<av::Demuxer>(av::open_input(source, options, call), choice, probing,
                                            options.pixel_limit, call);
    streams = av::describe_streams(demuxer->container());
    detail::count_from(detail::clock_origin(*demuxer, options, call), streams);
    open_track(call);
  }

  void free_if_closed() {
    if (!closed.stop_requested()) return;
    const auto lock = mutex.try_lock();
    if (!lock) return;
    track.reset();
    demuxer.reset();
  }

  void open_track(Call& call) {
    track.reset();
    stream_index = demuxer->stream().index;
    truncated = false;
    track = demuxer->choice().type == "audio"
                ? detail::open_audio_track(*demuxer, options, call)
                : detail::open_picture_track(*demuxer, options, settings, call);
  }

  void note_end(Call& call) {
    if (!track->truncated()) return;
    truncated = true;
    if (!std::exchange(warned_truncated, true)) detail::warn_truncated(call);
  }

  /// The thread is a call like any other, but has no deadline and gives no warnings.
  void decode_ahead(std::int64_t count) {
    if (worker.joinable()) worker.join();  // it has had the lock, so it is about to end
    std::promise<void> locked;
    const std::future<void> has_lock = locked.get_future();
    worker = std::thread([this, count, locked = std::move(locked)]() mutable {
      const detail::Finally tidy([this] { free_if_closed(); });
      const Stop patiently{.timeout = Seconds(HUGE_VAL)};
      Call call(name, options, patiently, counters, closed.get_token());
      const auto lock = mutex.try_lock();
      locked.set_value();
      if (lock && track) track->decode_ahead(count, call);
    });
    has_lock.wait();
  }

  detail::Track& current_track() {
    if (track) return *track;
    throw FormatError(name,
                      "its stream could not be opened; choose another with set_current_stream");
  }

  const std::string name;
  const Options options;
  /// A wait in the caller's own read cannot be ended, so none is begun behind the caller's back.
  const bool calls_back;
  detail::ForkGeneration generation;
  detail::Counters counters;
  std::stop_source closed;
  std::vector<StreamInfo> streams;
  std::atomic<int> stream_index = 0;
  std::atomic<bool> truncated = false;

  detail::PatientMutex mutex;
  detail::DecoderSettings settings;
  std::unique_ptr<av::Demuxer> demuxer;
  std::unique_ptr<detail::Track> track;
  bool warned_truncated = false;
  std::thread worker;
};

VideoReader::VideoReader(const Source& source, Options options, const Stop& stop)
    : state_(std::make_unique<State>(source, std::move(options))) {
  state_->run(stop, [&](Call& call) { state_->open(source, call); });
}

VideoReader::VideoReader(VideoReader&&) noexcept = default;

VideoReader& VideoReader::operator=(VideoReader&& other) noexcept {
  VideoReader replaced(std::move(other));
  std::swap(state_, replaced.state_);
  return *this;
}

VideoReader::~VideoReader() {
  // Freeing a decoder in a forked child would wait for threads that stayed in the parent.
  // NOLINTNEXTLINE(bugprone-unused-return-value)
  if (state_ && state_->generation.inherited()) static_cast<void>(state_.release());
}

std::optional<Frame> VideoReader::next(const Stop& stop) {
  return state_->run(stop, [&](Call& call) {
    std::optional<Frame> frame = state_->current_track().next(call);
    if (!frame) state_->note_end(call);
    return frame;
  });
}

std::optional<Frames> VideoReader::next_batch(const BatchOptions& options, const Stop& stop) {
  if (options.size < 1 || options.stride < 1 ||
      (options.fps && !(*options.fps > 0 && std::isfinite(*options.fps)))) {
    throw std::invalid_argument("size, stride and fps must be positive");
  }
  if (options.fps && options.stride != 1)
    throw std::invalid_argument("give stride or fps, not both");
  detail::DecodedBatch batch = state_->run(stop, [&](Call& call) {
    detail::DecodedBatch decoded = state_->current_track().next_batch(options, call);
    if (decoded.pictures.empty()) state_->note_end(call);
    return decoded;
  });
  if (batch.pictures.empty()) return std::nullopt;
  if (!state_->calls_back) state_->decode_ahead(options.size);
  // The pictures have been taken, so this is not to be stopped.
  const Options& reading = state_->options;
  const Stop patiently{.timeout = Seconds(HUGE_VAL)};
  Call call(state_->name, reading, patiently, state_->counters);
  std::vector<Tensor> parts =
      detail::make_batch(*batch.recipe, std::ssize(batch.pictures), {}, reading, state_->name);
  for (std::int64_t row = 0; av::FramePtr & picture : batch.pictures) {
    batch.recipe->apply(*std::exchange(picture, {}), detail::slot_in(parts, row++, reading.picture),
                        call);
    ++call.counters().frames_delivered;
  }
  detail::set_pixels(batch.frames, std::move(parts), reading);
  return std::move(batch.frames);
}

VideoReader& VideoReader::seek(double seconds, SeekTo target, const Stop& stop) {
  if (std::isnan(seconds)) throw std::invalid_argument("a time must be a number");
  state_->run(stop, [&](Call& call) { state_->current_track().seek(seconds, target, call); });
  return *this;
}

void VideoReader::set_current_stream(const std::string& stream, const Stop& stop) {
  const auto choice = av::StreamChoice::parse(stream);
  state_->run(stop, [&](Call& call) {
    av::Demuxer& demuxer = *state_->demuxer;
    static_cast<void>(av::require_stream(demuxer.container(), choice, state_->name));
    if (demuxer.started() && !demuxer.input().seekable()) {
      throw UnsupportedError(state_->name,
                             "it cannot seek, so its stream cannot be changed once "
                             "reading has begun; pass a file");
    }
    if (demuxer.started()) demuxer.rewind(call);
    demuxer.choose(choice, state_->name);
    state_->open_track(call);
  });
}

const std::vector<StreamInfo>& VideoReader::streams() const { return state_->streams; }
int VideoReader::stream_index() const { return state_->stream_index; }
bool VideoReader::truncated() const { return state_->truncated; }
Stats VideoReader::stats() const { return state_->counters.snapshot(); }

void VideoReader::close() {
  if (state_->generation.inherited()) return;
  state_->closed.request_stop();
  // It never waits: a call in progress may be stuck in the caller's own read, and frees the
  // decoder itself as it ends.
  state_->free_if_closed();
}

}  // namespace surereel
