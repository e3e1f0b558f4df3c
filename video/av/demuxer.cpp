#include "av/demuxer.h"

#include <cerrno>

#include "av/compat.h"
#include "av/network.h"
#include "base/finally.h"
#include "base/limits.h"
#include "surereel/error.h"

namespace surereel::av {
namespace {

using detail::Call;

/// These containers give every packet its time, and these codecs' first packets give their size.
bool header_is_enough(const Container& container, const AVStream* stream) {
  if (stream == nullptr || !(container.is_mp4() || container.is_matroska())) return false;
  const AVCodecID codec = stream->codecpar->codec_id;
  return stream->codecpar->width > 0 && stream->codecpar->height > 0 &&
         (codec == AV_CODEC_ID_H264 || codec == AV_CODEC_ID_HEVC || codec == AV_CODEC_ID_VP8 ||
          codec == AV_CODEC_ID_VP9 || codec == AV_CODEC_ID_AV1);
}

bool samples_reach_past(AVStream& stream, std::int64_t file_size) {
  const int count = index_entry_count(stream);
  if (count == 0) return false;
  const AVIndexEntry& last = index_entry(stream, count - 1);
  return last.pos > file_size - last.size;
}

}  // namespace

Demuxer::Demuxer(Input input, const StreamChoice& choice, Probing probing, std::int64_t pixel_limit,
                 Call& call)
    : input_(std::move(input)), choice_(choice), probing_(probing), pixel_limit_(pixel_limit) {
  reopen(call);
}

Demuxer::Demuxer(Input input, std::unique_ptr<Container> probed, const StreamChoice& choice,
                 std::int64_t pixel_limit, const std::string& source)
    : input_(std::move(input)),
      probing_(Probing::Always),
      pixel_limit_(pixel_limit),
      container_(std::move(probed)) {
  choose(choice, source);
}

void Demuxer::rewind(Call& call) {
  if (only_glanced()) probing_ = Probing::IfNeeded;
  reopen(call);
  given_ = 0;
  landmark_.reset();
}

void Demuxer::reopen(Call& call) {
  auto container =
      std::make_unique<Container>(input_, call, only_glanced() ? Fragments::First : Fragments::All);
  const AVStream* stream = find_stream_in_header(*container, choice_);
  if (stream == nullptr && only_glanced()) return rewind(call);
  if (stream != nullptr) {
    detail::check_pixel_limit(call.source(), picture_format_of(*stream).size, pixel_limit_);
  }
  if (probing_ == Probing::Always || !header_is_enough(*container, stream)) {
    container->probe_streams(pixel_limit_, call);
  }
  stream = &require_stream(*container, choice_, call.source());
  detail::check_pixel_limit(call.source(), picture_format_of(*stream).size, pixel_limit_);
  index_ = stream->index;
  container_ = std::move(container);
  started_ = broken_ = truncated_ = false;
  reached_ = 0;
  peeked_.reset();
}

void Demuxer::choose(const StreamChoice& choice, const std::string& source) {
  index_ = require_stream(*container_, choice, source).index;
  choice_ = choice;
  started_ = false;
}

void Demuxer::ignore_other_streams() {
  if (std::exchange(started_, true)) return;
  for (AVStream* each : container_->streams()) {
    each->discard = each->index == index_ ? AVDISCARD_DEFAULT : AVDISCARD_ALL;
  }
}

const AVPacket* Demuxer::peek(Call& call) {
  PacketPtr packet = make_packet();
  if (read(*packet, call)) peeked_ = std::move(packet);
  return peeked_.get();
}

bool Demuxer::read(AVPacket& packet, Call& call) {
  if (peeked_) {
    av_packet_unref(&packet);
    av_packet_move_ref(&packet, std::exchange(peeked_, nullptr).get());
    return true;
  }
  if (broken_) recover(packet, call);
  for (; read_next(packet, call); call.check()) {
    ++call.counters().packets_read;
    if (++reached_ > given_) {
      given_ = reached_;
      if ((packet.flags & AV_PKT_FLAG_KEY) != 0 && packet.pos >= 0 &&
          packet.pts != AV_NOPTS_VALUE) {
        landmark_ = {given_, packet.pos, packet.pts, packet.size};
      }
      return true;
    }
    if (landmark_ && reached_ == landmark_->number && !landmark_->is(packet)) {
      broken_ = true;
      detail::throw_changed(call.source());  // as a live playlist does
    }
  }
  return false;
}

/// A demuxer that lost a read has lost its place, and might drop packets without a word. Reading
/// a new one from the start is surest, but deep in a long file no call's timeout would allow that.
void Demuxer::recover(AVPacket& scratch, Call& call) {
  if (!input_.seekable()) {
    throw ReadError(call.source(), "an earlier read failed, and it cannot be rewound", EPIPE);
  }
  reopen(call);
  if (!landmark_ || landmark_->number == 1 || !container_->self_contained()) return;
  bool placed = false;
  const detail::Finally unless_placed([&] { broken_ = !placed; });
  bool searching = seek_near(landmark_->pts, landmark_->offset, call);
  for (; searching && read_next(scratch, call); call.check()) {
    searching = scratch.pos <= landmark_->offset && !landmark_->is(scratch);
    if (landmark_->is(scratch)) reached_ = landmark_->number;
  }
  if (reached_ == 0) reopen(call);
  placed = true;
}

bool Demuxer::read_next(AVPacket& packet, Call& call) {
  constexpr int kMostFailures = 100;
  ignore_other_streams();
  AVFormatContext& context = container_->context();
  for (int failures = 0;; call.check()) {
    av_packet_unref(&packet);
    broken_ = true;
    const int status = container_->enter(call, [&] { return av_read_frame(&context, &packet); });
    if (status < 0 && status != AVERROR_EOF && status != AVERROR(EAGAIN) &&
        status != AVERROR_INVALIDDATA && !container_->self_contained()) {
      throw_network_error(call.source(), status);
    }
    broken_ = false;
    if (status == AVERROR(EAGAIN)) continue;
    const bool at_end = context.pb != nullptr && context.pb->eof_reached != 0;
    if (status < 0) {
      // MP4 tries the same sample again, which without seeking it will never reach.
      const bool stuck = container_->is_mp4() && !input_.seekable();
      if (status == AVERROR_EOF || at_end || stuck || ++failures > kMostFailures) {
        return finish(status, call);
      }
      continue;
    }
    if (packet.stream_index != index_ || packet.size == 0) continue;
    // Raw samples come in packets of any size, and a WAV that was piped does not state its length.
    if (av_get_exact_bits_per_sample(stream().codecpar->codec_id) > 0) {
      packet.flags &= ~AV_PKT_FLAG_CORRUPT;
    }
    const bool reaches_end = input_.seekable() ? packet.pos + packet.size >= input_.size() : at_end;
    if ((packet.flags & AV_PKT_FLAG_CORRUPT) != 0 && reaches_end &&
        (context.iformat->flags & AVFMT_TS_DISCONT) == 0) {
      truncated_ = true;  // the file ends inside this packet
      continue;
    }
    if (failures > 0) packet.flags |= AV_PKT_FLAG_CORRUPT;
    return true;
  }
}

bool Demuxer::finish(int status, Call& call) {
  const AVIOContext* bytes = container_->context().pb;
  if (!container_->io() && bytes != nullptr && bytes->error < 0 && bytes->error != AVERROR_EOF) {
    throw_network_error(call.source(), bytes->error);
  }
  if (container_->is_mp4() && !input_.seekable() && reached_ == 0) {
    throw UnsupportedError(call.source(),
                           "it is an MP4 with its index at the end, which cannot be read without "
                           "seeking; pass a file, or write it with `-movflags faststart`");
  }
  const bool samples_missing =
      container_->is_mp4() && !input_.seekable()
          ? reached_ < index_entry_count(stream())
          : container_->is_mp4() && samples_reach_past(stream(), *input_.size());
  truncated_ = truncated_ || status != AVERROR_EOF || samples_missing ||
               (container_->io() != nullptr && container_->io()->ended_early());
  return false;
}

bool Demuxer::seek_near(std::int64_t timestamp, std::int64_t offset, Call& call) {
  if (broken_ || !container_->self_contained()) return false;
  ignore_other_streams();
  AVFormatContext& context = container_->context();
  // Where times may jump or be absent, FFmpeg's search by time misses. Offsets do not.
  const int flags = context.iformat->flags;
  const bool by_offset =
      (flags & (AVFMT_TS_DISCONT | AVFMT_NOTIMESTAMPS)) != 0 && (flags & AVFMT_NO_BYTE_SEEK) == 0;
  if (by_offset ? offset < 0 : timestamp == AV_NOPTS_VALUE) return false;
  peeked_.reset();
  broken_ = true;
  const int status = container_->enter(call, [&] {
    return by_offset ? av_seek_frame(&context, index_, offset, AVSEEK_FLAG_BYTE)
                     : av_seek_frame(&context, index_, timestamp, AVSEEK_FLAG_BACKWARD);
  });
  broken_ = false;
  return status >= 0;
}

}  // namespace surereel::av
