#include "decode/linear_decode.h"

#include "surereel/error.h"

namespace surereel::detail {

void throw_no_pictures(const std::string& source) {
  throw FormatError(source,
                    "its video stream holds no picture that can be decoded; it may be "
                    "damaged, encrypted or cut short");
}

LinearDecode::LinearDecode(av::Demuxer& demuxer, const VideoParameters& video,
                           const DecoderSettings& settings, Observer observer)
    : demuxer_(demuxer),
      run_(video, video.initial_headers, settings, pool_),
      clock_(video.time_base, video.fps),
      observer_(std::move(observer)),
      reorders_(has_units(video.syntax) || video.syntax == Syntax::Opaque) {}

void LinearDecode::feed(Call& call) {
  if (!demuxer_.read(*packet_, call)) return run_.finish(call);
  const PacketFacts facts = run_.inspect(*packet_);
  if (observer_) observer_(*packet_, facts, run_.inspector());
  run_.send(*packet_, facts, ticket_for(demuxer_.packets_given() - 1, *packet_, facts), call);
}

std::optional<TimedPicture> LinearDecode::next(Call& call) {
  for (;; call.check()) {
    if (std::optional<Picture> picture = run_.receive()) {
      const Ticket& ticket = picture->ticket;
      const std::int64_t dts = !reorders_       ? ticket.dts
                               : picture->frame ? picture->frame->pkt_dts
                                                : kNoTime;
      const FrameClock::Reading reading = picture->frame
                                              ? clock_.next(ticket.pts, dts, ticket.duration)
                                              : clock_.next_lost(ticket.pts, dts, ticket.duration);
      gave_any_ = gave_any_ || picture->frame;
      retimed_ = retimed_ || ticket.retimed;
      return TimedPicture{std::move(*picture), reading.time, reading.duration};
    }
    if (run_.finished()) break;
    feed(call);
  }
  if (!gave_any_) throw_no_pictures(call.source());
  return std::nullopt;
}

}  // namespace surereel::detail
