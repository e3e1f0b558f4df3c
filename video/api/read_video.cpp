#include "surereel/read_video.h"

#include <stdexcept>

#include "api/clock.h"
#include "api/results.h"
#include "api/setup.h"
#include "api/video_view.h"
#include "audio/audio_range.h"
#include "plan/time_range.h"
#include "surereel/error.h"

namespace surereel {
namespace {

using detail::Call;

/// A file whose streams are known, and which may lack video or audio.
struct ProbedFile {
  ProbedFile(const Source& source, const Options& reader_options, Call& call)
      : options(reader_options),
        choice(av::StreamChoice::parse(options.stream)),
        settings(detail::prepare_to_read(options, call)),
        input(av::open_input(source, options, call)),
        container(std::make_unique<av::Container>(input, call)) {
    container->probe_streams(options.pixel_limit, call);
    streams = av::describe_streams(*container);
  }

  [[nodiscard]] const StreamInfo* find(const av::StreamChoice& wanted) const {
    const AVStream* stream = av::find_stream(*container, wanted);
    return stream != nullptr ? &streams[stream->index] : nullptr;
  }

  /// Null only for a file with audio and no video, unless a video stream was asked for by number.
  [[nodiscard]] const StreamInfo* video(const Call& call) const {
    if (choice.type != "video") {
      throw std::invalid_argument("stream must be a video stream; read audio with read_audio");
    }
    if (options.stream == "video" && find(choice) == nullptr && find({"audio"}) != nullptr) {
      return nullptr;
    }
    return &streams[av::require_stream(*container, choice, call.source()).index];
  }

  [[nodiscard]] std::shared_ptr<const detail::StreamIndex> index(Call& call) const {
    return detail::open_index(input, options, settings, call);
  }

  const Options& options;
  av::StreamChoice choice;
  detail::DecoderSettings settings;
  av::Input input;
  std::unique_ptr<av::Container> container;
  std::vector<StreamInfo> streams;
};

/// `work` takes the file and the call.
auto with_probed_file(const Source& source, const Options& options, const Stop& stop, auto work) {
  detail::Counters counters;
  Call call(source.name(), options, stop, counters);
  return call.run([&] {
    ProbedFile file(source, options, call);
    return work(file, call);
  });
}

double stated_or_mean_fps(const StreamInfo& stream, const detail::FrameTable& table) {
  // A header may give the rate of fields, or of its clock's ticks.
  const double mean = table.mean_fps();
  return stream.fps && *stream.fps < 1.5 * mean ? *stream.fps : mean;
}

Recording read_recording(ProbedFile& file, const TimeRange& range, Call& call) {
  const StreamInfo* video = file.video(call);
  const StreamInfo* audio = file.find({"audio"});
  Recording recording;
  std::optional<detail::VideoView> view;
  std::vector<detail::FrameNumber> numbers;
  double video_bytes = 0;
  if (video != nullptr) {
    view.emplace(file.index(call), file.options, file.settings, nullptr, call);
    numbers = detail::frames_in(view->index().table(), range, video->time_base);
    detail::check_result_size(view->recipe(), std::ssize(numbers), file.options, call.source());
    video_bytes = detail::bytes_in(view->recipe().specs()) * static_cast<double>(numbers.size());
    recording.fps = stated_or_mean_fps(*video, view->index().table());
  }
  // The audio goes first, so that nothing large is allocated for a result that is refused. A
  // broadcast may list an audio stream that it never sends, which has no rate.
  if (audio != nullptr && audio->sample_rate) {
    av::Demuxer demuxer(file.input, std::move(file.container), {"audio"}, file.options.pixel_limit,
                        call.source());
    const Rational clock = (video != nullptr ? video : audio)->time_base;
    const double origin =
        view ? view->index().origin() : detail::clock_origin(demuxer, file.options, call);
    detail::AudioRangeReader reader(demuxer, file.options, call, origin);
    AudioRequest request = detail::audio_in(range, clock, *audio->sample_rate);
    if (range.align_audio && !numbers.empty()) {
      const detail::FrameTable& table = view->index().table();
      request.start = table.times[numbers.front()];
      request.pad_start = reader.start() > *request.start + table.duration_of(numbers.front());
    }
    auto [sound, truncated] = reader.read(request, video_bytes, call);
    recording.audio = std::move(sound);
    if (truncated && !(view && view->index().table().truncated)) {
      detail::warn_truncated(call);
    }
  }
  if (view) recording.video = view->frames(numbers, {}, call);
  return recording;
}

}  // namespace

Recording read_video(const Source& source, const TimeRange& range, const Options& options,
                     const Stop& stop) {
  detail::validate_range(range);
  return with_probed_file(source, options, stop, [&](ProbedFile& file, Call& call) {
    return read_recording(file, range, call);
  });
}

Timestamps read_video_timestamps(const Source& source, const Options& options, const Stop& stop) {
  return with_probed_file(source, options, stop, [](ProbedFile& file, Call& call) {
    const StreamInfo* video = file.video(call);
    if (video == nullptr) return Timestamps{};
    const auto index = file.index(call);
    Timestamps stamps{{}, video->time_base, stated_or_mean_fps(*video, index->table())};
    for (const double time : index->table().times) {
      stamps.ticks.push_back(detail::ticks_at(time, video->time_base));
    }
    return stamps;
  });
}

ContainerInfo container_info(const Source& source, const Options& options, const Stop& stop) {
  return with_probed_file(source, options, stop, [](ProbedFile& file, Call& /*call*/) {
    const AVFormatContext& context = file.container->context();
    return ContainerInfo{file.streams,
                         av::if_positive(av::to_seconds(context.duration, {1, AV_TIME_BASE})),
                         av::if_positive(context.bit_rate)};
  });
}

}  // namespace surereel
