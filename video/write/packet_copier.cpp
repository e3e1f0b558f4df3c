#include "write/packet_copier.h"

#include <algorithm>
#include <array>

#include "audio/audio_decode.h"
#include "av/compat.h"
#include "av/mp4_edits.h"
#include "write/encoder_choice.h"

namespace surereel::detail {

bool can_copy_packets(av::Demuxer& demuxer, const AVOutputFormat& container, Call& call) {
  constexpr std::array kCommon{
      AV_CODEC_ID_AAC,       AV_CODEC_ID_MP3,       AV_CODEC_ID_MP2,       AV_CODEC_ID_AC3,
      AV_CODEC_ID_EAC3,      AV_CODEC_ID_DTS,       AV_CODEC_ID_ALAC,      AV_CODEC_ID_FLAC,
      AV_CODEC_ID_OPUS,      AV_CODEC_ID_VORBIS,    AV_CODEC_ID_PCM_S16LE, AV_CODEC_ID_PCM_S16BE,
      AV_CODEC_ID_PCM_S24LE, AV_CODEC_ID_PCM_S24BE, AV_CODEC_ID_PCM_S32LE, AV_CODEC_ID_PCM_F32LE};
  const AVCodecParameters& sound = *demuxer.stream().codecpar;
  // An MP4 has no name for MP3's lowest rates.
  const int least_rate = is_mp4(container) && sound.codec_id == AV_CODEC_ID_MP3 ? 16000 : 1;
  if (!(is_mp4(container) || is_matroska(container)) || !surely_holds(container, sound.codec_id) ||
      std::ranges::count(kCommon, sound.codec_id) == 0 || sound.sample_rate < least_rate ||
      av::channel_count(sound) < 1 || !av::several_edits(demuxer, call).empty()) {
    return false;
  }
  const AVPacket* first = demuxer.peek(call);
  return first != nullptr && first->pts != AV_NOPTS_VALUE;
}

PacketCopier::PacketCopier(std::unique_ptr<av::Demuxer> demuxer, const SoundSpan& span,
                           const Options& options, Call& call)
    : CarriedSound(std::move(demuxer), span, options),
      rate_(demuxer_->stream().codecpar->sample_rate),
      shift_(-std::llround(span.origin * rate_)) {
  const av::Container& container = demuxer_->container();
  const auto any = [](const AVPacket& /*packet*/) { return true; };
  if (span.start > kShortestJumpSeconds && (container.is_mp4() || container.is_matroska()) &&
      !demuxer_->seek_before(span.start - 1, any, call)) {
    demuxer_->rewind(call);
  }
  do {
    read_next(call);
  } while (!ended_ && seconds_at(next_->pts + 2 * next_->duration) <= span.start - span.origin);
}

double PacketCopier::seconds_at(std::int64_t sample) const {
  return static_cast<double>(sample) / rate_;
}

void PacketCopier::read_next(Call& call) {
  for (; !(ended_ = !demuxer_->read(*next_, call)); call.check()) {
    const AVStream& stream = demuxer_->stream();
    const auto samples_in = [&](std::int64_t ticks) {
      return av_rescale_q(ticks, stream.time_base, {1, rate_});
    };
    std::int64_t start = next_->pts == AV_NOPTS_VALUE ? last_end_ : samples_in(next_->pts) + shift_;
    if (last_start_ && seconds_at(last_end_ - start) > AudioClock::kLongestOverlap) {
      shift_ += last_end_ - start;
      start = last_end_;
    }
    // What is within a tick of following on does so, and was only rounded.
    if (last_start_ && std::abs(start - last_end_) <= samples_in(1)) start = last_end_;
    if (last_start_ && start <= *last_start_) continue;
    const int counted = av_get_audio_frame_duration2(stream.codecpar, next_->size);
    next_->duration = counted > 0 ? counted : samples_in(next_->duration);
    last_start_ = next_->pts = next_->dts = start;
    last_end_ = start + next_->duration;
    return;
  }
}

void PacketCopier::open(Muxer& muxer, Call& /*call*/) {
  muxer_ = &muxer;
  if (!ended_) stream_ = &muxer.add_stream(demuxer_->stream());
}

void PacketCopier::write_until(double seconds, Call& call) {
  for (; !ended_ && seconds_at(next_->pts) < seconds; read_next(call)) {
    if ((next_->flags & AV_PKT_FLAG_CORRUPT) != 0) {
      report_damage(span_.origin + seconds_at(next_->pts), call);
    }
    // An edit hides these. Before its start, the decoder needs them.
    if ((next_->flags & AV_PKT_FLAG_DISCARD) != 0 && next_->pts >= 0) continue;
    next_->flags &= AV_PKT_FLAG_KEY;
    muxer_->write(*next_, {1, rate_}, *stream_, call);
  }
}

void PacketCopier::write_rest(double end, Call& call) {
  write_until(end, call);
  if (ended_ && demuxer_->truncated() && seconds_at(last_end_) < end) report_early_end(call);
}

}  // namespace surereel::detail
