// Note: seeking in sound
//
// A packet of sound decodes rightly only after a few others, since transforms overlap and MP3 keeps
// bits in earlier packets. So decoding starts a second early: for 500 s, at 499 s. Where the
// container knows its times after a seek, its index finds that place. Elsewhere, as in an MP3, the
// packets before it are counted and not decoded.
//
// Invariant: a sample has the time that a whole decode gives it, as nearly as the container's clock
// can say. Only a whole decode gives the very bits, since some decoders add noise of their own.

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
  const std::string_view name = container.format_name();
  return container.is_mp4() || container.is_matroska() || name == "flac" || name == "asf" ||
         name == "avi" || name == "flv" || name == "nut" || name == "ogg";
}

/// Each sample has its place in the file, though packets are cut anew from there.
bool is_plain_wav(const av::Demuxer& demuxer) {
  return demuxer.container().format_name() == "wav" &&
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
  const auto any = [](const AVPacket& /*packet*/) { return true; };
  if (knows_times_after_seek(demuxer_.container())) return demuxer_.seek_before(seconds, any, call);
  if (is_plain_wav(demuxer_)) {
    if (!demuxer_.seek_before(seconds, any, call)) return false;
    // It must land where a read from the start cuts, or a reader that resumes would skip samples.
    const AVPacket& landed = *demuxer_.peek(call);
    const std::int64_t phase = landed.duration > 0 ? landed.pts % landed.duration : 0;
    return phase == 0 || demuxer_.seek_near(landed.pts - phase, -1, call);
  }
  // Such a container, as MPEG-TS is, has no index, but stamps its packets wherever it is entered.
  const bool stamped = (demuxer_.container().context().iformat->flags & AVFMT_TS_DISCONT) != 0;
  if (!stamped || !demuxer_.seek_near(AV_NOPTS_VALUE, offset, call)) return false;
  ++call.counters().seeks;
  const AVPacket* landed = demuxer_.peek(call);
  return landed != nullptr && landed->pts != AV_NOPTS_VALUE &&
         av::to_seconds(landed->pts, demuxer_.stream().time_base) <= seconds;
}

std::optional<AudioClock> AudioDecode::pass_over(double seconds, Call& call) {
  const AVRational time_base = demuxer_.stream().time_base;
  const int rate = demuxer_.stream().codecpar->sample_rate;
  AudioClock clock;
  while (const AVPacket* ahead = demuxer_.peek(call)) {
    if (ahead->pts == AV_NOPTS_VALUE || rate <= 0) return std::nullopt;
    const double duration = std::clamp(av::to_seconds(ahead->duration, time_base), 0.0, 60.0);
    const AudioClock::Reading reading =
        clock.next(av::to_seconds(ahead->pts, time_base),
                   static_cast<int>(std::min(std::round(duration * rate), 0x1p30)), rate, false);
    if (reading.time + duration >= seconds) break;
    demuxer_.read(*packet_, call);
  }
  clock.lose_count();
  return clock;
}

void AudioDecode::restart_before(double seconds, std::int64_t offset, Call& call) {
  const double target = seconds - kSettlingSeconds;
  std::optional<AudioClock> clock;
  lost_its_place_ = true;
  if (seconds - stream_start() > kShortestJumpSeconds) {
    if (!jump_to(target, offset, call)) demuxer_.rewind(call);
    clock = pass_over(target, call);
  }
  jumped_ = clock.has_value();
  if (!jumped_) demuxer_.rewind(call);
  restart(call.source());
  clock_ = clock.value_or(AudioClock());
  lost_its_place_ = false;
}

void AudioDecode::move_before(double seconds, Call& call) {
  if (!demuxer_.input().seekable()) return;
  const bool ahead = !lost_its_place_ && (reached_ ? seconds > *reached_ : !jumped_);
  if (ahead && seconds - reached_.value_or(stream_start()) <= kShortestJumpSeconds) return;
  restart_before(seconds, -1, call);
}

}  // namespace surereel::detail
