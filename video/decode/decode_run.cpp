#include "decode/decode_run.h"

#include <utility>

#include "av/codec_context.h"
#include "av/compat.h"
#include "decode/picture_hash.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

Expect expectation_of(const AVPacket& packet, const PacketFacts& facts) {
  constexpr int kLongestBareHeaders = 256;
  /// AVI writers mark a dropped frame with a byte or so.
  constexpr int kLongestMarker = 16;
  if (facts.second_field) return Expect::SecondField;
  if (facts.pictures == 0 && (!facts.irregular || packet.size < kLongestBareHeaders)) {
    return Expect::Nothing;
  }
  const bool doubtful = facts.irregular || (facts.mangled && packet.size < kLongestMarker);
  return doubtful ? Expect::Maybe : Expect::Picture;
}

/// WebM's alpha has an encoder of its own, which may choose other keyframes than the colours'.
bool alpha_is_key(Syntax syntax, const AVPacket& packet) {
  constexpr std::size_t kIdBytes = 8;
  for (const AVPacketSideData& side : std::span(packet.side_data, packet.side_data_elems)) {
    const ByteSpan bytes(side.data, side.size);
    if (side.type != AV_PKT_DATA_MATROSKA_BLOCKADDITIONAL || bytes.size() <= kIdBytes ||
        big_endian(bytes.first(kIdBytes)) != 1) {
      continue;
    }
    return PacketInspector(syntax, {}).inspect(bytes.subspan(kIdBytes), true).entry;
  }
  return true;
}

}  // namespace

Ticket ticket_for(std::int64_t number, const AVPacket& packet, const PacketFacts& facts) {
  Ticket ticket{{number, packet.pts, packet.dts, packet.duration, facts.rank, facts.entry}};
  ticket.expect = expectation_of(packet, facts);
  ticket.closed = facts.closed;
  ticket.disposable = facts.disposable;
  ticket.leaves_residue = facts.leaves_residue;
  ticket.hidden = has_flag(packet, AV_PKT_FLAG_DISCARD);
  ticket.flawed = facts.lacks_reference || has_flag(packet, AV_PKT_FLAG_CORRUPT);
  return ticket;
}

DecodeRun::DecodeRun(const VideoParameters& video, const Headers& headers,
                     const DecoderSettings& settings, const DecoderPool& pool)
    : video_(video),
      inspector_(video.syntax, headers, video.first_format.size),
      decoder_(video, settings, pool) {}

PacketFacts DecodeRun::inspect(const AVPacket& packet) {
  PacketFacts facts = detail::inspect(inspector_, packet, video_);
  if (facts.entry && decoder_.settings().alpha && video_.has_alpha_stream) {
    facts.entry = alpha_is_key(video_.syntax, packet);
  }
  return facts;
}

bool DecodeRun::precedes_first_entry(const Ticket& ticket) const {
  const std::optional<Ticket>& entry = progress_.first_entry;
  return !entry || (!entry->closed && ticket.is_shown_before(*entry));
}

bool DecodeRun::lacks_past(const Ticket& ticket) const {
  const std::optional<Ticket>& entry = progress_.first_entry;
  if (!entry) return true;
  // The other codecs' decoders pass over such leading pictures themselves, unless they have had an
  // earlier picture to predict them from.
  return precedes_first_entry(ticket) &&
         (video_.traits->has(av::kWaitsForRecovery) || progress_.first_packet < entry->number);
}

void DecodeRun::send(const AVPacket& packet, const PacketFacts& facts, Ticket ticket, Call& call) {
  if (av::kHevcGrainCrashes && video_.traits->has(av::kGrainCrashes) && inspector_.state().grain) {
    throw UnsupportedError(call.source(),
                           "it is HEVC with film grain, which crashes FFmpeg 6.1; use the wheel, "
                           "or build surereel against FFmpeg 7 or newer");
  }
  if (facts.restarts || (facts.closed && decoder_.is_spoiled())) drain(call);
  if (!decoder_.is_leased()) progress_ = {ticket.number};
  if ((facts.entry || facts.refreshed) && !progress_.first_entry) progress_.first_entry = ticket;
  ticket.lacks_past = lacks_past(ticket);
  if (!decoder_.settings().rough) ticket.hash = facts.hash;
  ticket.presentation = {video_.presentation, inspector_};
  ticket.flawed = ticket.flawed || (video_.has_checksums && !crc_is_right(packet));
  ledger_.sent(ticket);
  if (ticket.expect != Expect::SecondField) last_picture_ = ticket.number;
  if (facts.lacks_reference) last_picture_ = -1;
  awaits_field_ = facts.first_field;
  // The decoder would pass over such a picture, but not before it had misjudged its time.
  if (facts.needs_past && !ticket.lacks_past && precedes_first_entry(ticket)) return;
  take(decoder_.decode(packet, facts, ticket, inspector_, call));
}

void DecodeRun::take(DecoderOutput output) {
  for (const std::int64_t tag : output.faulty) ledger_.faulted(tag);
  if (output.unplaced_fault) ledger_.faulted(std::nullopt);
  for (DecoderOutput::Picture& picture : output.pictures) {
    AVFrame& frame = *picture.frame;
    const Ticket& ticket = ledger_.ticket(picture.tag);
    const bool anchor = frame.pict_type != AV_PICTURE_TYPE_B;
    const bool opaque = video_.syntax == Syntax::Opaque;
    // FFmpeg 9's MPEG-4 gives its grey stand-in too, with no type. Some other codecs never set one.
    const bool predicted = opaque ? !anchor || frame.pict_type == AV_PICTURE_TYPE_P
                                  : frame.pict_type != AV_PICTURE_TYPE_I;
    // Most decoders predict from grey when they start between keyframes. H.264's waits until the
    // picture has been refreshed, unless it is told not to.
    // A container may flag no keyframe, as SWF does, so there the decoder's word will do.
    progress_.gave_intra = progress_.gave_intra || (opaque && frame.pict_type == AV_PICTURE_TYPE_I);
    const std::optional<Ticket>& start = progress_.first_entry;
    const bool refreshed = start && !start->entry && start->is_shown_before(ticket);
    const bool from_nothing = ticket.lacks_past && !refreshed && predicted &&
                              !progress_.gave_intra &&
                              (!video_.traits->has(av::kWaitsForRecovery) || picture.unvouched);
    if (from_nothing && !opaque && !progress_.gave_picture) {
      ledger_.give_up(ticket.number);
      continue;
    }
    progress_.gave_picture = true;
    present(frame, video_.presentation, ticket.presentation);
    const bool flawed = picture.flawed || (from_nothing && opaque) ||
                        (ticket.hash && contradicts(frame, *ticket.hash));
    if (ledger_.emerged(ticket.number, flawed, anchor, picture.prompted_by)) {
      frames_.push_back(std::move(picture.frame));
    }
  }
}

void DecodeRun::drain(Call& call) {
  if (!decoder_.is_leased()) return;
  take(decoder_.drain(progress_.first_entry || progress_.gave_picture, call));
  ledger_.give_up_all();
  retire();
}

std::optional<Picture> DecodeRun::next(const std::function<bool()>& feed, Call& call) {
  for (;; call.check()) {
    if (std::optional<Picture> picture = receive()) return picture;
    if (finished_) return std::nullopt;
    if (feed()) continue;
    finished_ = true;
    drain(call);
  }
}

bool DecodeRun::may_be_cut_short(const Verdict& picture) const {
  return picture.fate != Fate::Intact && !picture.tainted && picture.ticket.number == last_picture_;
}

std::optional<Picture> DecodeRun::receive() {
  const std::optional<Verdict> verdict = ledger_.next();
  if (!verdict) return std::nullopt;
  Picture picture{*verdict, nullptr};
  if (verdict->fate != Fate::Lost) {
    picture.frame = std::move(frames_.front());
    frames_.pop_front();
  }
  return picture;
}

}  // namespace surereel::detail
