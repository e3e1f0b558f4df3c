#include <algorithm>
#include <random>

#include "surereel/error.h"
#include "surereel/video.h"
#include "surereel/video_reader.h"
#include "video_bench/pass.h"

namespace surereel::bench {
namespace {

constexpr std::int64_t kDefaultSampleFrames = 32;

/// Takes each result as a user would, and lets it go.
class Consumer {
 public:
  Consumer(bool checksum, Progress& progress) : watch(progress) {
    if (checksum) checksum_.emplace();
  }

  void take(const Frame& frame) {
    if (watch.frames() == 0) {
      const Tensor& first = frame.planes.empty() ? frame.data : frame.planes.front();
      subject_.dtype = first.dtype();
      std::copy_n(first.shape().begin(), std::min(first.shape().size(), subject_.shape.size()),
                  subject_.shape.begin());
    }
    watch.delivered(1);
    if (!checksum_) return;
    checksum_->add(frame.data);
    for (const Tensor& plane : frame.planes) checksum_->add(plane);
  }

  void take(const Frames& frames) {
    for (std::int64_t i = 0; i < std::ssize(frames); ++i) {
      Frame frame;
      if (frames.data.defined()) frame.data = frames.data[i];
      for (const Tensor& plane : frames.planes) frame.planes.push_back(plane[i]);
      take(frame);
    }
  }

  Pass finish(const Stats& stats) {
    Pass pass = watch.stop();
    pass.stats = stats;
    pass.subject = subject_;
    if (checksum_) pass.checksum = checksum_->finish();
    return pass;
  }

  Stopwatch watch;

 private:
  Subject subject_;
  std::optional<Checksum> checksum_;
};

void describe(Subject& subject, const Info& facts) {
  facts.codec.copy(subject.codec.data(), subject.codec.size() - 1);
  subject.stream_index = facts.stream_index;
  subject.size = {facts.height.value_or(0), facts.width.value_or(0)};
}

/// A pipe cannot be opened again, so its size shows only in frames that keep it.
Info info_of_pipe(const VideoReader& reader, const PictureOptions& picture,
                  const Subject& subject) {
  Info facts{.codec = reader.streams().at(reader.stream_index()).codec,
             .stream_index = reader.stream_index()};
  if (!picture.crop && !picture.max_size && picture.size == Extent() &&
      picture.center_crop == Extent()) {
    const std::size_t rows = picture.pixels != Pixels::Yuv && picture.layout != Layout::HWC ? 1 : 0;
    facts.height = static_cast<int>(subject.shape.at(rows));
    facts.width = static_cast<int>(subject.shape.at(rows + 1));
  }
  return facts;
}

Pass stream(const Source& source, const Plan& plan, Consumer& consumer, Progress& progress) {
  VideoReader reader(source, plan.options);
  consumer.watch.opened();
  const StreamInfo& stated = reader.streams().at(reader.stream_index());
  const std::int64_t wanted = plan.frames.value_or(INT32_MAX);
  const double expected = stated.duration.value_or(0) * stated.fps.value_or(0);
  if (expected > 0) progress.total = static_cast<std::int64_t>(std::min<double>(expected, wanted));

  for (const Frame& frame : reader) {
    consumer.take(frame);
    if (consumer.watch.frames() == wanted) break;
  }
  Pass pass = consumer.finish(reader.stats());
  describe(pass.subject, is_pipe(source) ? info_of_pipe(reader, plan.options.picture, pass.subject)
                                         : info(source, plan.options));
  return pass;
}

Pass seek_about(const Source& source, const Plan& plan, Consumer& consumer, Progress& progress) {
  const Video video(source, plan.options);
  consumer.watch.opened();
  const std::int64_t size = video.size();
  const std::int64_t count = plan.pattern == Pattern::Reverse
                                 ? std::min(plan.frames.value_or(size), size)
                                 : plan.frames.value_or(kDefaultSampleFrames);
  progress.total = count;

  if (plan.pattern == Pattern::Sample) {
    consumer.take(video.sample({.count = count, .tolerance = plan.tolerance}));
  } else {
    // The standard fixes this engine's numbers, unlike those of its distributions.
    std::mt19937 random(plan.seed);
    for (std::int64_t i = 0; i < count; ++i) {
      const auto drawn = static_cast<std::int64_t>(random()) % size;
      consumer.take(video[plan.pattern == Pattern::Random ? drawn : size - 1 - i]);
    }
  }
  Pass pass = consumer.finish(video.stats());
  describe(pass.subject, video.info());
  return pass;
}

}  // namespace

bool is_pipe(const Source& source) {
  const auto* path = std::get_if<std::filesystem::path>(&source.origin());
  std::error_code left_to_the_reader;
  return path != nullptr ? std::filesystem::is_other(*path, left_to_the_reader)
                         : std::holds_alternative<Source::Pipe>(source.origin());
}

Pass surereel_pass(const Source& source, const Plan& plan, bool checksum, Progress& progress) {
  Consumer consumer(checksum, progress);
  const Pass pass = plan.pattern == Pattern::Stream ? stream(source, plan, consumer, progress)
                                                    : seek_about(source, plan, consumer, progress);
  if (pass.frames == 0) throw FormatError(source.name(), "it has no frames to measure");
  return pass;
}

}  // namespace surereel::bench
