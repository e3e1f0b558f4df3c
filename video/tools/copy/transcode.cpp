#include "tools/copy/transcode.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "surereel/error.h"
#include "tools/copy/in_order.h"
#include "tools/copy/picture_copier.h"
#include "tools/copy/stamp.h"
#include "write/carried_sound.h"
#include "write/encoder_choice.h"

namespace surereel::detail {
namespace {

/// Matroska, and an MP4's start before FFmpeg 5, keep times to a millisecond.
constexpr double kTimeTolerance = 0.00105;

void check_copy(const std::filesystem::path& path, const Timeline& timeline,
                const DecoderSettings& settings, Call& call) {
  const StreamIndex index(
      {av::open_input(path, {}, call), av::StreamChoice::parse("video"), settings}, call);
  const std::vector<double>& times = index.table().times;
  const auto refuse = [&](const std::string& fault) {
    throw UnsupportedError(call.source(), fmt::format("its copy was discarded, since {}; try "
                                                      "another codec or container",
                                                      fault));
  };
  if (times.size() != timeline.frames.size()) {
    refuse(fmt::format("it has {} frames and not {}", times.size(), timeline.frames.size()));
  }
  for (std::size_t place = 0; place < times.size(); ++place) {
    if (std::abs(times[place] - timeline.seconds_at(place)) <= kTimeTolerance) continue;
    refuse(fmt::format("it has frame {} at {:.4f} s and not {:.4f} s", place, times[place],
                       timeline.seconds_at(place)));
  }
}

/// Whether times vary so much that reordering changes their span by a frame.
bool is_uneven(const Timeline& line) {
  if (line.ticks.size() < 3) return false;
  std::vector<std::int64_t> gaps(line.ticks.size());
  std::adjacent_difference(line.ticks.begin(), line.ticks.end(), gaps.begin());
  const auto [least, most] = std::minmax_element(gaps.begin() + 1, gaps.end());
  return 1.5 * static_cast<double>(*least) <= static_cast<double>(*most);
}

/// All but what the first picture decides.
PictureEncoding stream_for(const AVCodec& encoder, const Timeline& line, Purpose purpose,
                           const CopyOptions& copy, int threads) {
  const double fps =
      static_cast<double>(line.frames.size()) / (line.end_time() - line.seconds_at(0));
  return {.codec = &encoder,
          .options = encoding_for(encoder, purpose, copy).options,
          .fps = std::clamp(fps, 0.01, 1000.0),
          .ticks_per_second = line.ticks_per_second,
          .uneven = is_uneven(line),
          // An encoder's threads spend part of their time waiting for each other.
          .threads = threads * 3 / 2,
          .most_queued = threads > 1 ? 2 : 0};
}

}  // namespace

std::int64_t transcode(const Transcoding& job, const std::filesystem::path& destination,
                       const CopyOptions& copy, DecoderSettings settings, const Options& options,
                       Call& call) {
  const StreamIndex& index = *job.index;
  const ThreadLease threads(settings.threads);
  settings.threads = threads.count();
  const AVOutputFormat& container = container_for_copy(destination);
  const AVCodec& encoder = encoder_for_copy(copy, container, call);
  settings.alpha = is_lossless(encoder);
  const Timeline timeline = plan_timeline(index.table(), index.video().time_base, job.excerpt, copy,
                                          finest_clock(encoder), call.source());

  // A copy of the whole keeps the sound that comes after its last picture.
  const bool keeping = job.purpose == Purpose::Keeping;
  const double sound_end = keeping ? timeline.end_time() : HUGE_VAL;
  std::unique_ptr<CarriedSound> sound;
  if (copy.audio) {
    const double origin = index.origin() + job.excerpt.origin;
    sound =
        carry_sound(index.input(), {origin, origin, origin + sound_end, index.table().truncated},
                    {.sample_rate = copy.sample_rate, .channels = copy.channels, .quick = !keeping},
                    container, options, call);
  }

  std::vector<FrameNumber> frames;
  std::ranges::unique_copy(timeline.frames, std::back_inserter(frames));
  std::optional<PictureCopier> copier;
  std::optional<OutputFile> file;
  std::size_t place = 0;
  bool damaged = false;
  const PictureSink write = [&](std::size_t number, const AVFrame& picture, bool flagged) {
    if (!file) {
      copier.emplace(stream_for(encoder, timeline, job.purpose, copy, threads.count()), container,
                     index.video().first_format, picture, copy, options.pixel_limit, call);
      const FileSettings as_a_copy{job.stamp.empty() ? "" : unsealed(job.stamp), true};
      file.emplace(destination, copier->stream(), sound.get(), as_a_copy, call);
    }
    damaged = damaged || flagged;
    copier->draw(picture, *file, call);
    for (; place < timeline.frames.size() && timeline.frames[place] == frames[number]; ++place) {
      file->send(timeline.ticks[place], call);
    }
    if (copy.on_progress) {
      copy.on_progress(static_cast<double>(place) / static_cast<double>(timeline.frames.size()));
    }
  };
  decode_in_order(job.index, frames, settings, options, write, call);
  file->finish(timeline.ticks.back(), sound_end, call, [&](const std::filesystem::path& path) {
    check_copy(path, timeline, settings, call);
    if (job.stamp.empty()) return;
    seal(path, job.stamp, {file->count(), damaged || (sound && sound->damaged())}, call);
  });
  return file->count();
}

}  // namespace surereel::detail
