#include "av/demuxer.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <vector>

#include "av/compat.h"
#include "av/mp4_layout.h"
#include "av/network.h"
#include "av/still_picture.h"
#include "av/stream_probe.h"
#include "base/finally.h"
#include "base/limits.h"
#include "bitstream/stated_length.h"
#include "surereel/error.h"

namespace surereel::av {
namespace {

using detail::Call;

bool describes_all(Probing probing) {
  return probing == Probing::Always || probing == Probing::ButForPixels;
}

/// The stream by whose times to seek to those of `stream`.
const AVStream* stream_with_index(const Container& container, const AVStream* stream) {
  // Before version 6, FFmpeg searches an MP4's fragments by the first stream's clock (mov.c).
  if (container.is_mp4() && (container.context().flags & AVFMT_FLAG_IGNIDX) != 0) {
    return container.streams().front();
  }
  // Matroska's cues list only keyframes of its video, if it has any. The sound lies beside them.
  if (!container.is_matroska() || type_of(*stream) == "video") return stream;
  const AVStream* video = find_stream(container, {"video"});
  return video != nullptr ? video : stream;
}

std::unique_ptr<Container> open_container(const Input& input, const StreamChoice& choice,
                                          Probing probing, Call& call) {
  Economies economies{.first_fragment = probing == Probing::Glance,
                      .no_pixel_format = probing == Probing::ButForPixels};
  // Any other choice may fail or turn on what probing finds, so it needs all the streams.
  if (!describes_all(probing) && choice.rule == StreamChoice::Rule::FirstUsable) {
    economies.only_type = choice.type;
  }
  if (probing != Probing::ByFragment || !input.seekable() || !is_fragmented(*input.bytes, call)) {
    return std::make_unique<Container>(input, call, economies);
  }
  economies.first_fragment = true;
  // FFmpeg reads the list of fragments at the file's end only if it may take times from there too.
  Input listed = input;
  listed.demuxer_options["use_mfra_for"] = std::string("pts");
  listed.demuxer_options["seek_streams_individually"] = std::string("0");
  auto container = std::make_unique<Container>(listed, call, economies);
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
      probing_(probed->economies().only_type.empty() ? Probing::Always : Probing::IfNeeded),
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
  auto container = open_container(input_, choice_, probing_, call);
  const AVStream* stream = find_stream_in_header(*container, choice_);
  if (stream == nullptr && only_glanced()) return rewind(call);
  if (stream != nullptr) {
    detail::check_pixel_limit(call.source(), picture_format_of(*stream).size, pixel_limit_);
  }
  if (describes_all(probing_) || stream == nullptr || !header_is_enough(*container, *stream)) {
    container->probe_streams(pixel_limit_, call);
  }
  stream = &require_stream(*container, choice_, call.source());
  detail::check_pixel_limit(call.source(), picture_format_of(*stream).size, pixel_limit_);
  index_ = stream->index;
  container_ = std::move(container);
  started_ = sought_ = broken_ = truncated_ = false;
  reached_ = 0;
  forget_place();
}

void Demuxer::forget_place() {
  has_peeked_ = false;
  corrupt_flags_ = {};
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
  has_peeked_ = has_peeked_ || read(*peeked_, call);
  return has_peeked_ ? peeked_.get() : nullptr;
}

bool Demuxer::read(AVPacket& packet, Call& call) {
  if (std::exchange(has_peeked_, false)) {
    av_packet_unref(&packet);
    av_packet_move_ref(&packet, peeked_.get());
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

bool Demuxer::read_next(AVPacket& packet, Call& call) {
  if (!corrupt_flags_.take_held(packet) && !read_container(packet, call)) return false;
  const auto read = [&](AVPacket& next) {
    const bool found = read_container(next, call);
    broken_ = true;
    return found;
  };
  broken_ = true;  // if this throws, the packet must be read again
  corrupt_flags_.correct(packet, {*container_, input_, stream()}, read, call);
  broken_ = false;
  return true;
}

bool Demuxer::may_end_in_a_packet(Call& call) const {
  // NUT has lengths, but FFmpeg does not say when it has read less.
  constexpr std::array<std::string_view, 10> kWithoutLengths{
      "mpegts", "mpeg", "h264", "hevc", "mpegvideo", "m4v", "mjpeg", "jpeg_pipe", "vc1", "nut"};
  if (kParsersDropCorruptFlag && container_->format_name() == "avi" && truncated_) return true;
  if (std::ranges::count(kWithoutLengths, container_->format_name()) == 0) return false;
  const detail::ByteExtent tail{last_packet_.begin, input_.size().value_or(0)};
  const auto packets = read_transport_packets({*container_, input_, stream()}, tail, call);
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
    if ((packet.flags & AV_PKT_FLAG_CORRUPT) != 0 && !input_.playlist &&
        (input_.seekable() ? packet.pos + packet.size >= input_.size() : at_end) &&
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
          : container_->is_mp4() && (samples_reach_past(stream(), *input_.size()) ||
                                     find_cut_fragment(*input_.bytes, last_packet_.end, call));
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
  sought_ = broken_ = true;
  const AVStream& guide = *stream_with_index(*container_, &stream());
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
