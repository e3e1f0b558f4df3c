#include <algorithm>
#include <cmath>
#include <cstring>
#include <stdexcept>
#include <utility>

#include "api/clock.h"
#include "api/setup.h"
#include "api/track.h"
#include "audio/audio_resampler.h"
#include "audio/soundtrack.h"
#include "base/file_warnings.h"
#include "base/limits.h"
#include "plan/selection.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

/// Gives each packet's samples as a frame, at the rate and with the channels of the first.
class AudioTrack final : public Track {
 public:
  AudioTrack(av::Demuxer& demuxer, const Options& options, Call& call)
      : demuxer_(demuxer),
        options_(options),
        soundtrack_(demuxer, options, call, clock_origin(demuxer, options, call)),
        warnings_(options) {
    if (av::has_edit_rate(demuxer, call)) refuse_edit_rate(options, call);
  }

  std::optional<Frame> next(Call& call) override {
    if (soundtrack_.lost_its_place()) {
      wanted_from_ = std::max(wanted_from_, passed_);
      soundtrack_.move_before(wanted_from_, call);
    }
    while (const std::optional<TimedSound> sound = soundtrack_.next(call)) {
      if (sound->time < wanted_from_ - kTimeEpsilon) continue;
      wanted_from_ = -HUGE_VAL;
      passed_ = sound->time + sound->duration() / 2;
      if (sound->damaged) warnings_.report_audio_damage(sound->time, call);
      return deliver(*sound, call);
    }
    if (soundtrack_.ended_in_damage() && !truncated() && !std::exchange(reported_end_, true)) {
      warnings_.report_audio_damage(std::nullopt, call);
    }
    return std::nullopt;
  }

  DecodedBatch next_batch(const BatchOptions& /*options*/, Call& /*call*/) override {
    throw std::invalid_argument(
        "batches are of pictures; read sound by frames, or with read_audio");
  }

  // Any packet can be played from, so there are no keyframes to prefer.
  void seek(double seconds, SeekTo /*target*/, Call& call) override {
    if (!demuxer_.input().seekable() && seconds < passed_) {
      throw UnsupportedError(call.source(),
                             "it cannot seek, so it can only skip forward; pass a file to go back");
    }
    wanted_from_ = seconds;
    if (demuxer_.input().seekable()) passed_ = -HUGE_VAL;
    resampler_.reset();
    soundtrack_.move_before(seconds, call);
  }

  [[nodiscard]] bool truncated() const override { return soundtrack_.truncated(); }

 private:
  Frame deliver(const TimedSound& sound, Call& call) {
    if (format_.channels == 0) {
      format_ = av::audio_format_of(*sound.frame);
      format_.sample_format = AV_SAMPLE_FMT_FLT;
    }
    if (!resampler_) resampler_.emplace(format_, call.source());
    const SampleRun run = resampler_->convert(*sound.frame);
    const std::size_t bytes = sizeof(float) * run.count * format_.channels;
    check_byte_limit(call.source(), static_cast<double>(bytes), options_.byte_limit);
    Frame frame;
    frame.data = Tensor::empty(DType::Float32, {run.count, format_.channels}, options_.allocator);
    std::memcpy(frame.data.data(), run.planes[0], bytes);
    frame.pts = sound.time;
    frame.duration = sound.duration();
    frame.index = delivered_++;
    frame.damaged = sound.damaged;
    ++call.counters().frames_delivered;
    return frame;
  }

  av::Demuxer& demuxer_;
  const Options& options_;
  Soundtrack soundtrack_;
  FileWarnings warnings_;
  av::AudioFormat format_;
  std::optional<AudioResampler> resampler_;
  double wanted_from_ = -HUGE_VAL;
  /// The middle of the last frame, by which its place can be found again even from rounded times.
  double passed_ = -HUGE_VAL;
  std::int64_t delivered_ = 0;
  bool reported_end_ = false;
};

}  // namespace

std::unique_ptr<Track> open_audio_track(av::Demuxer& demuxer, const Options& options, Call& call) {
  return std::make_unique<AudioTrack>(demuxer, options, call);
}

}  // namespace surereel::detail
