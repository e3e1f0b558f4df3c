#include "surereel/video_reader.h"

#include <cmath>
#include <stdexcept>

#include "api/clock.h"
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
      : name(source.name()), options(std::move(reader_options)) {}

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
    demuxer = std::make_unique<av::Demuxer>(av::open_input(source, options, call), choice,
                                            av::Probing::Always, options.pixel_limit, call);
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

  detail::Track& current_track() {
    if (track) return *track;
    throw FormatError(name,
                      "its stream could not be opened; choose another with set_current_stream");
  }

  const std::string name;
  const Options options;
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
    if (!frame && state_->track->truncated()) {
      state_->truncated = true;
      if (!std::exchange(state_->warned_truncated, true)) detail::warn_truncated(call);
    }
    return frame;
  });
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
