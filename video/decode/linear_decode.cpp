#include "decode/linear_decode.h"

#include <algorithm>

#include "surereel/error.h"

namespace surereel::detail {

void throw_no_pictures(const std::string& source) {
  throw FormatError(source,
                    "its video stream holds no picture that can be decoded; it may be "
                    "damaged, encrypted or cut short");
}

FrameClock clock_of(const av::Demuxer& demuxer, const VideoParameters& video) {
  const int delay = std::clamp(demuxer.stream().codecpar->video_delay, 0, kFurthestReordering / 2);
  const AVInputFormat& format = *demuxer.container().context().iformat;
  return FrameClock({.time_base = video.time_base,
                     .fps = video.fps,
                     .delay = has_units(video.syntax) ? std::optional(delay) : std::nullopt,
                     .lacks_pts = std::string_view(format.name) == "avi",
                     .may_restart = (format.flags & (AVFMT_TS_DISCONT | AVFMT_NOTIMESTAMPS)) != 0});
}

PacketTimes times_of(const Picture& picture, const VideoParameters& video) {
  PacketTimes times = picture.ticket;
  // Only its decoder knows how such a codec reorders.
  if (video.syntax == Syntax::Opaque) times.dts = picture.frame ? picture.frame->pkt_dts : kNoTime;
  return times;
}

Size size_of_frames(const AVFrame& first, std::int64_t number, const VideoParameters& video) {
  const Size stated = video.first_format.size;
  const bool stands = number > 0 && stated.height > 0 && stated.width > 0;
  return stands ? stated : Size{first.height, first.width};
}

LinearDecode::LinearDecode(av::Demuxer& demuxer, const VideoParameters& video,
                           const DecoderSettings& settings, bool from_start)
    : demuxer_(demuxer),
      video_(video),
      run_(video, from_start ? video.initial_headers : video.first_headers, settings, pool_),
      clock_(clock_of(demuxer, video)),
      gave_any_(!from_start) {}

bool LinearDecode::feed(const PictureFilter& wanted, Call& call) {
  const bool reorders = has_units(video_.syntax);
  const AVPacket* packet = packets_.read(wanted && reorders, call);
  if (packet == nullptr) return false;
  const PacketFacts facts = run_.inspect(*packet);
  const Ticket ticket = ticket_for(packets_.number(), *packet, facts);
  std::optional<Prospect> prospect;
  // A picture that would be lost must be sent, since its time then has no say in the others'.
  const bool may_be_lost = ticket.flawed || run_.precedes_first_entry(ticket);
  if (wanted && facts.disposable && ticket.shows_picture() && !may_be_lost) {
    prospect = packets_.prospect_of(ticket, video_.time_base);
    if (prospect && clock_.repaired()) prospect = Prospect{prospect->number};
  }
  const bool passes_over = prospect && !wanted(*prospect);
  if (ticket.shows_picture() && reorders) {
    clock_.sent(ticket);
    packets_.expect(ticket, passes_over);
  }
  if (passes_over) {
    ++call.counters().frames_skipped;
  } else {
    run_.send(*packet, facts, ticket, call);
  }
  return true;
}

std::optional<TimedPicture> LinearDecode::next(Call& call, const PictureFilter& wanted) {
  for (bool ended = false; !ended && (untimed_.empty() || !clock_.can_time(untimed_[0].ticket));) {
    std::optional<Picture> picture = run_.next([&] { return feed(wanted, call); }, call);
    ended = !picture;
    packets_.give(std::move(picture), untimed_);
  }
  if (untimed_.empty()) {
    if (!gave_any_) throw_no_pictures(call.source());
    return std::nullopt;
  }
  const bool cut_short = run_.may_be_cut_short(untimed_.front()) && packets_.at_end(call) &&
                         demuxer_.may_end_in_a_packet(call);
  Picture picture = std::move(untimed_.front());
  untimed_.pop_front();
  cut_short_ = cut_short_ || cut_short;
  if (cut_short) return next(call, wanted);
  gave_any_ = gave_any_ || picture.frame;
  const FrameClock::Reading reading =
      clock_.next(times_of(picture, video_), picture.fate == Fate::Lost);
  return TimedPicture{std::move(picture), reading.time, reading.duration};
}

}  // namespace surereel::detail
