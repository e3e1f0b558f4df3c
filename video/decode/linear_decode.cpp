#include "decode/linear_decode.h"

#include "surereel/error.h"

namespace surereel::detail {

void throw_no_pictures(const std::string& source) {
  throw FormatError(source,
                    "its video stream holds no picture that can be decoded; it may be "
                    "damaged, encrypted or cut short");
}

SentPacket describe_packet(std::int64_t number, const AVPacket& packet, const PacketFacts& facts) {
  constexpr int kLongestBareHeaders = 256;
  return {.number = number,
          .pts = packet.pts,
          .duration = packet.duration,
          .expect = facts.pictures == 0 && !facts.irregular ? Expect::Nothing : Expect::Maybe,
          .entry = facts.entry,
          .disposable = facts.disposable,
          // Decoders call a packet of headers alone an error.
          .excused = facts.pictures == 0 && facts.irregular && packet.size < kLongestBareHeaders,
          .hidden = has_flag(packet, AV_PKT_FLAG_DISCARD)};
}

LinearDecode::LinearDecode(av::Demuxer& demuxer, const DecoderSettings& settings,
                           const std::string& source, PacketObserver observer)
    : demuxer_(demuxer),
      coding_(demuxer.stream()),
      inspector_(coding_.inspector()),
      decoder_(coding_, settings, source),
      clock_(coding_.time_base, coding_.fps),
      observer_(std::move(observer)) {}

void LinearDecode::feed(Call& call) {
  if (!demuxer_.read(*packet_, call)) return decoder_.drain();
  const PacketFacts facts = inspect(inspector_, *packet_);
  if (observer_) observer_(*packet_, facts);
  decoder_.send(*packet_, describe_packet(demuxer_.packets_given() - 1, *packet_, facts));
}

std::optional<TimedPicture> LinearDecode::next(Call& call) {
  for (;; call.check()) {
    if (std::optional<Picture> picture = decoder_.receive(call)) {
      if (picture->packet.hidden) continue;
      const FrameClock::Reading reading =
          clock_.next(picture->packet.pts, picture->frame->pkt_dts, picture->packet.duration);
      gave_any_ = true;
      return TimedPicture{std::move(*picture), reading.time, reading.duration};
    }
    if (decoder_.draining()) break;
    feed(call);
  }
  if (!gave_any_) throw_no_pictures(call.source());
  return std::nullopt;
}

}  // namespace surereel::detail
