#include "av/demuxer.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <vector>

#include "av/codec_traits.h"
#include "av/compat.h"
#include "av/mp4_layout.h"
#include "av/network.h"
#include "av/still_picture.h"
#include "av/transport_stream.h"
#include "base/finally.h"
#include "base/limits.h"
#include "bitstream/stated_length.h"
#include "surereel/error.h"

namespace surereel::av {
namespace {

using detail::Call;

/// These containers give every packet its time, and these codecs' first packets give their size.
bool header_is_enough(const Container& container, const AVStream* stream) {
  if (stream == nullptr || !(container.is_mp4() || container.is_matroska())) return false;
  return stream->codecpar->width > 0 && stream->codecpar->height > 0 &&
         traits_of(stream->codecpar->codec_id).has(kNeedsNoProbe);
}

/// How many parsers a transport stream's pictures pass through, or 0 for any other stream.
int parsers_on(const Container& container, const AVStream& stream) {
  if (stream.codecpar->codec_type != AVMEDIA_TYPE_VIDEO) return 0;
  const std::string_view format = container.format_name();
  return format == "mpegts" ? 1 : format.starts_with("hls") ? 2 : 0;
}

/// Matroska's cues list only keyframes of its video, if it has any. The sound lies beside them.
const AVStream* stream_with_index(const Container& container, const AVStream* stream) {
  if (!container.is_matroska() || type_of(*stream) == "video") return stream;
  const AVStream* video = find_stream(container, {"video"});
  return video != nullptr ? video : stream;
}

std::unique_ptr<Container> open_container(const Input& input, Probing probing, Call& call) {
  if (probing != Probing::ByFragment || !input.seekable() || !is_fragmented(*input.bytes, call)) {
    return std::make_unique<Container>(
        input, call, probing == Probing::Glance ? Fragments::First : Fragments::All);
  }
  // FFmpeg reads the list of fragments at the file's end only if it may take times from there too.
  Input listed = input;
  listed.demuxer_options["use_mfra_for"] = std::string("pts");
  listed.demuxer_options["seek_streams_individually"] = std::string("0");
  auto container = std::make_unique<Container>(listed, call, Fragments::First);
  av_opt_set_int(&container->context(), "use_mfra_for", 0, AV_OPT_SEARCH_CHILDREN);
  return container;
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
  if (input_.seekable()) refuse_partial_picture(*input_.bytes, call);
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
  auto container = open_container(input_, probing_, call);
  const AVStream* stream = find_stream_in_header(*container, choice_);
  if (stream == nullptr && only_glanced()) return rewind(call);
  if (stream != nullptr) {
    detail::check_pixel_limit(call.source(), picture_format_of(*stream).size, pixel_limit_);
  }
  if (probing_ == Probing::Always || probing_ == Probing::ByFragment ||
      !header_is_enough(*container, stream)) {
    container->probe_streams(pixel_limit_, call);
  }
  stream = &require_stream(*container, choice_, call.source());
  detail::check_pixel_limit(call.source(), picture_format_of(*stream).size, pixel_limit_);
  index_ = stream->index;
  container_ = std::move(container);
  started_ = broken_ = truncated_ = false;
  reached_ = 0;
  forget_place();
}

void Demuxer::forget_place() {
  peeked_.reset();
  ahead_.clear();
  corrupt_ahead_ = 0;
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
          time_of(packet) != AV_NOPTS_VALUE) {
        landmark_ = {given_, packet.pos, time_of(packet), packet.size};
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
  bool searching = seek_near(landmark_->time, landmark_->offset, call);
  for (; searching && read_next(scratch, call); call.check()) {
    searching = scratch.pos <= landmark_->offset && !landmark_->is(scratch);
    if (landmark_->is(scratch)) reached_ = landmark_->number;
  }
  if (reached_ == 0) reopen(call);
  placed = true;
}

// Note: corrupt packets in a transport stream
//
// FFmpeg calls a picture corrupt if the stream's counter jumps inside it or just after it. The
// second is no damage where it is two recordings that meet, as in `cat a.ts b.ts`. And the flag
// comes early, since a parser gives picture n on seeing the start of n + 1, with the flags of that.
// So it is moved to the picture with the jump inside; or, if that is whole, to the one after the
// jump, unless that is a keyframe.
bool Demuxer::read_next(AVPacket& packet, Call& call) {
  if (ahead_.empty()) {
    if (!read_container(packet, call)) return false;
  } else {
    av_packet_unref(&packet);
    av_packet_move_ref(&packet, ahead_.front().get());
    ahead_.pop_front();
  }
  const bool flagged = (packet.flags & AV_PKT_FLAG_CORRUPT) != 0;
  const int parsers = flagged ? parsers_on(*container_, stream()) : 0;
  bool corrupt = (corrupt_ahead_ & 1U) != 0;
  corrupt_ahead_ >>= 1U;
  while (parsers > 0 && std::ssize(ahead_) <= parsers) {
    PacketPtr next = make_packet();
    if (!read_container(*next, call)) break;
    ahead_.push_back(std::move(next));
  }
  corrupt = corrupt || (flagged && (parsers == 0 || ahead_.empty()));
  broken_ = true;  // if this throws, the packet must be read again
  if (parsers > 0) corrupt_ahead_ |= find_corrupt_ahead(call);
  broken_ = false;
  packet.flags = (packet.flags & ~AV_PKT_FLAG_CORRUPT) | (corrupt ? AV_PKT_FLAG_CORRUPT : 0);
  return true;
}

unsigned Demuxer::find_corrupt_ahead(Call& call) const {
  const auto is_key = [](const PacketPtr& packet) {
    return (packet->flags & AV_PKT_FLAG_KEY) != 0;
  };
  if (ahead_.size() < 2) return 1;
  const detail::ByteExtent picture{ahead_[0]->pos, ahead_[1]->pos};
  const auto packets = read_transport_packets(*container_, input_, stream(), picture, call);
  // Where the bytes cannot be read again, only a keyframe speaks for a join.
  if (!packets)
    return std::any_of(ahead_.begin() + 1, ahead_.end(), is_key) ? 0
                                                                 : (1U << (ahead_.size() - 1)) - 1;
  if (!packets->continuous) return 1;
  return is_key(ahead_[1]) ? 0 : packets->ends_padded ? 2 : 1;
}

bool Demuxer::may_end_in_a_packet(Call& call) const {
  // NUT has lengths, but FFmpeg does not say when it has read less.
  constexpr std::array<std::string_view, 10> kWithoutLengths{
      "mpegts", "mpeg", "h264", "hevc", "mpegvideo", "m4v", "mjpeg", "jpeg_pipe", "vc1", "nut"};
  if (std::ranges::count(kWithoutLengths, container_->format_name()) == 0) return false;
  const detail::ByteExtent tail{last_packet_.begin, input_.size().value_or(0)};
  const auto packets = read_transport_packets(*container_, input_, stream(), tail, call);
  return !packets || !packets->ends_padded;
}

std::optional<std::int64_t> Demuxer::end_of_repeats() const {
  // Ogg's duration is no claim in a header, but the time of the last page.
  const AVStream& own = stream();
  if (own.codecpar->codec_id != AV_CODEC_ID_THEORA || own.duration <= 0 ||
      container_->format_name() != "ogg") {
    return std::nullopt;
  }
  return av_sat_add64(own.start_time == AV_NOPTS_VALUE ? 0 : own.start_time, own.duration);
}

bool Demuxer::read_container(AVPacket& packet, Call& call) {
  constexpr int kMostFailures = 100;
  ignore_other_streams();
  AVFormatContext& context = container_->context();
  for (int failures = 0;; call.check()) {
    av_packet_unref(&packet);
    broken_ = true;
    const int status = container_->read_packet(packet, call);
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
        // Multipart JPEG ends with a boundary that no header follows.
        const bool closed = at_end && container_->format_name() == "mpjpeg";
        return finish(closed ? AVERROR_EOF : status, call);
      }
      continue;
    }
    if (packet.stream_index != index_ || packet.size == 0) continue;
    if (packet.pos >= 0) last_packet_ = {packet.pos, packet.pos + packet.size};
    // Raw samples come in packets of any size, and a WAV that was piped does not state its length.
    if (av_get_exact_bits_per_sample(stream().codecpar->codec_id) > 0) {
      packet.flags &= ~AV_PKT_FLAG_CORRUPT;
    }
    const bool reaches_end = input_.seekable() ? packet.pos + packet.size >= input_.size() : at_end;
    if ((packet.flags & AV_PKT_FLAG_CORRUPT) != 0 && reaches_end && !input_.playlist &&
        (context.iformat->flags & AVFMT_TS_DISCONT) == 0) {
      truncated_ = true;  // the file ends inside this packet
      continue;
    }
    if (failures > 0) packet.flags |= AV_PKT_FLAG_CORRUPT;
    return true;
  }
}

bool Demuxer::ends_inside_a_block(Call& call) const {
  constexpr std::int64_t kLongestTail = std::int64_t{16} << 20;
  const std::int64_t left = input_.size().value_or(0) - last_packet_.begin;
  if (!container_->is_matroska() || container_->io() == nullptr ||
      container_->io()->states_length() || last_packet_.size() == 0 || left <= 0 ||
      left > kLongestTail) {
    return false;
  }
  std::vector<std::uint8_t> tail(left);
  const auto into = std::as_writable_bytes(std::span(tail));
  tail.resize(input_.bytes->read_fully(last_packet_.begin, into, call));
  return detail::ends_inside_a_block(tail, last_packet_.size());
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
               (container_->io() != nullptr && container_->io()->ended_early()) ||
               ends_inside_a_block(call);
  return false;
}

bool Demuxer::seek_near(std::int64_t timestamp, std::int64_t offset, Call& call) {
  if (broken_ || !container_->self_contained()) return false;
  ignore_other_streams();
  AVFormatContext& context = container_->context();
  // Where times may jump or be absent, FFmpeg's search by time misses. Offsets do not.
  const int flags = context.iformat->flags;
  const bool by_offset = (flags & (AVFMT_TS_DISCONT | AVFMT_NOTIMESTAMPS)) != 0 &&
                         (flags & AVFMT_NO_BYTE_SEEK) == 0 && offset >= 0;
  if (!by_offset && timestamp == AV_NOPTS_VALUE) return false;
  forget_place();
  broken_ = true;
  // Before version 6, FFmpeg searches an MP4's fragments by the first stream's clock (mov.c).
  const bool by_fragment =
      probing_ == Probing::ByFragment && (context.flags & AVFMT_FLAG_IGNIDX) != 0;
  const AVStream& guide =
      by_fragment ? *container_->streams().front() : *stream_with_index(*container_, &stream());
  const int status = container_->enter(call, [&] {
    if (by_offset) return av_seek_frame(&context, index_, offset, AVSEEK_FLAG_BYTE);
    const std::int64_t time = av_rescale_q(timestamp, stream().time_base, guide.time_base);
    return av_seek_frame(&context, guide.index, time, AVSEEK_FLAG_BACKWARD);
  });
  broken_ = false;
  return status >= 0;
}

bool Demuxer::seek_before(double seconds, const std::function<bool(const AVPacket&)>& can_start,
                          Call& call) {
  constexpr int kMostTries = 6;
  const double tick = av_q2d(stream().time_base);
  const auto limit =
      static_cast<std::int64_t>(std::floor(std::clamp(seconds / tick, -0x1p60, 0x1p60)));
  std::int64_t aim = limit;
  for (int tries = 0; tries < kMostTries; ++tries) {
    if (!seek_near(aim, -1, call)) return false;
    ++call.counters().seeks;
    const AVPacket* landed = peek(call);
    const std::int64_t time = landed != nullptr ? time_of(*landed) : AV_NOPTS_VALUE;
    if (time == AV_NOPTS_VALUE) return false;
    if (time <= limit && can_start(*landed)) return true;
    // An index may go by decoding times, so just before this packet's may still lead to it.
    const std::int64_t before = landed->dts != AV_NOPTS_VALUE ? std::min(time, landed->dts) : time;
    aim = av_sat_sub64(std::min(aim, before),
                       1 + static_cast<std::int64_t>(tries * tries / tick / 4));
  }
  return false;
}

}  // namespace surereel::av
