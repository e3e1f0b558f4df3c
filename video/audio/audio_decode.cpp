#include "audio/audio_decode.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <utility>

#include "av/codec_context.h"
#include "av/decoder_choice.h"

namespace surereel::detail {
namespace {

/// Covers overlapped transforms, MP3's bit reservoir and the headers that HE-AAC repeats.
constexpr double kSettlingSeconds = 1;
constexpr int kMostSoundErrorsInARow = 256;

/// The others estimate a packet's time, cut packets anew, or have clocks that may start again.
bool knows_times_after_seek(const av::Container& container) {
  const std::string_view name = container.context().iformat->name;
  return container.is_mp4() || container.is_matroska() || name == "flac";
}

/// Each sample has its place in the file, though packets are cut anew from there.
bool is_plain_wav(const av::Demuxer& demuxer) {
  return std::string_view(demuxer.container().context().iformat->name) == "wav" &&
         std::string_view(avcodec_get_name(demuxer.stream().codecpar->codec_id))
             .starts_with("pcm_");
}

}  // namespace

AudioDecode::AudioDecode(av::Demuxer& demuxer, const std::string& source) : demuxer_(demuxer) {
  restart(source);
}

void AudioDecode::restart(const std::string& source) {
  const AVStream& stream = demuxer_.stream();
  const AVCodec& codec = av::require_decoder(stream.codecpar->codec_id, source);
  context_ = av::make_quiet_context(*stream.codecpar, &codec);
  // With this, FFmpeg moves a frame's time on when it drops an encoder's priming samples.
  context_->pkt_timebase = stream.time_base;
  av::open_decoder(*context_, source);
  clock_ = {};
  reached_.reset();
  draining_ = ended_ = lost_samples_ = false;
}

void AudioDecode::feed(Call& call) {
  lost_its_place_ = jumped_;
  draining_ = !demuxer_.read(*packet_, call);
  lost_its_place_ = false;
  const bool corrupt = !draining_ && (packet_->flags & AV_PKT_FLAG_CORRUPT) != 0;
  // Hidden packets lead into an edit, whose time is no jitter however near it is.
  if (!draining_ && (packet_->flags & AV_PKT_FLAG_DISCARD) != 0) clock_ = {};
  const int status = avcodec_send_packet(context_.get(), draining_ ? nullptr : packet_.get());
  lost_samples_ = lost_samples_ || corrupt || status < 0;
}

std::optional<TimedSound> AudioDecode::next(Call& call) {
  av::FramePtr frame = av::make_frame();
  for (int errors = 0; !ended_;) {
    call.check();
    const int status = avcodec_receive_frame(context_.get(), frame.get());
    if (status >= 0 && frame->nb_samples > 0 && frame->sample_rate > 0) break;
    if (status == AVERROR(EAGAIN) || status == AVERROR_EOF || errors > kMostSoundErrorsInARow) {
      errors = 0;
      ended_ = draining_;
      if (!ended_) feed(call);
    } else {
      ++errors;
      lost_samples_ = lost_samples_ || status < 0;
    }
  }
  if (ended_) return std::nullopt;
  ++call.counters().frames_decoded;

  std::optional<double> stamp;
  if (frame->pts != AV_NOPTS_VALUE) stamp = av::to_seconds(frame->pts, demuxer_.stream().time_base);
  const bool lost = std::exchange(lost_samples_, false);
  const auto [time, follows_on] = clock_.next(stamp, frame->nb_samples, frame->sample_rate, lost);
  // A stream that was cut from a longer one often begins with a part of a packet.
  const bool damaged = (lost && reached_) || frame->decode_error_flags != 0;
  reached_ = time;
  return TimedSound{std::move(frame), time, follows_on, damaged};
}

double AudioDecode::stream_start() const {
  const AVStream& stream = demuxer_.stream();
  return stream.start_time == AV_NOPTS_VALUE ? 0
                                             : av::to_seconds(stream.start_time, stream.time_base);
}

bool AudioDecode::jump_to(double seconds, std::int64_t offset, Call& call) {
  const AVRational time_base = demuxer_.stream().time_base;
  const auto ticks = static_cast<std::int64_t>(std::min(seconds / av_q2d(time_base), 0x1p62));
  if (!demuxer_.seek_near(ticks, offset, call)) return false;
  ++call.counters().seeks;
  const AVPacket* landed = demuxer_.peek(call);
  return landed != nullptr && landed->pts != AV_NOPTS_VALUE && landed->pts <= ticks;
}

bool AudioDecode::pass_over(double seconds, Call& call) {
  const AVRational time_base = demuxer_.stream().time_base;
  std::int64_t reached = INT64_MIN;
  while (const AVPacket* ahead = demuxer_.peek(call)) {
    if (ahead->pts == AV_NOPTS_VALUE || ahead->pts < reached) return false;
    reached = ahead->pts;
    if (av::to_seconds(reached + ahead->duration, time_base) >= seconds) break;
    demuxer_.read(*packet_, call);
  }
  return true;
}

void AudioDecode::restart_before(double seconds, std::int64_t offset, Call& call) {
  const double target = seconds - kSettlingSeconds;
  const bool far = seconds - stream_start() > kShortestJumpSeconds;
  // Such a container, as MPEG-TS is, stamps its packets wherever it is entered.
  const bool stamped = (demuxer_.container().context().iformat->flags & AVFMT_TS_DISCONT) != 0;
  const bool seeks = knows_times_after_seek(demuxer_.container()) || is_plain_wav(demuxer_) ||
                     (stamped && offset >= 0);
  lost_its_place_ = true;
  jumped_ = far && seeks && jump_to(target, offset, call);
  if (far && !jumped_) {
    demuxer_.rewind(call);
    jumped_ = pass_over(target, call);
  }
  if (!jumped_) demuxer_.rewind(call);
  restart(call.source());
  lost_its_place_ = false;
}

void AudioDecode::move_before(double seconds, Call& call) {
  if (!demuxer_.input().seekable()) return;
  const double start = stream_start();
  const bool ahead = !lost_its_place_ && (reached_ ? seconds > *reached_ : !jumped_);
  const bool timed = knows_times_after_seek(demuxer_.container());
  const bool far =
      timed && seconds - (ahead ? reached_.value_or(start) : start) > kShortestJumpSeconds;
  if (ahead && !far) return;
  lost_its_place_ = true;
  jumped_ = far && jump_to(seconds - kSettlingSeconds, -1, call);
  if (!jumped_) demuxer_.rewind(call);
  restart(call.source());
  lost_its_place_ = false;
}

}  // namespace surereel::detail
