#include "decode/run_decoder.h"

#include <algorithm>
#include <utility>

#include "av/codec_context.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

/// More than reordering and threads can keep inside a decoder, and less than the ledger remembers.
constexpr std::size_t kMostKept = 128;

/// Drains it to find out. No caller asked for those pictures, so they are not counted.
bool holds_a_fault(Decoder& decoder) {
  const std::string source;
  const Options options;
  const Stop stop;
  Counters uncounted;
  Call call(source, options, stop, uncounted);
  try {
    const DecoderOutput output = decoder.drain(true, call);
    return output.unplaced_fault || !output.faulty.empty() ||
           std::ranges::any_of(output.pictures, &DecoderOutput::Picture::flawed);
  } catch (const Error&) {
    return true;
  }
}

}  // namespace

DecoderOutput RunDecoder::decode(const AVPacket& packet, const PacketFacts& facts,
                                 const Ticket& ticket, const PacketInspector& inspector,
                                 Call& call) {
  Input input{.ticket = ticket,
              .packet = spare_ ? std::move(spare_) : av::make_packet(),
              .grain = inspector.state().grain};
  av::copy_packet(packet, {}, *input.packet, facts.payload);
  if (!is_leased() || (ticket.entry && video_.traits->has(av::kStaysBroken))) {
    input.headers = inspector.headers();
  }
  if (is_leased() && facts.sets_state && past_.same_headers) {
    past_.same_headers = inspector.headers() == past_.headers && !input.grain;
  }
  // After a packet that fails, FFmpeg's frame threads forget that a refresh is under way.
  if (is_leased() && facts.refreshed && !ticket.entry && !past_.first_entry) {
    leased_.decoder->give_unvouched();
  }
  DecoderOutput output;
  send(std::move(input), output, call);
  if (kept_.size() > kMostKept) settle(kept_.front().ticket.number, output, call);
  return output;
}

void RunDecoder::send(Input input, DecoderOutput& output, Call& call) {
  const Ticket ticket = input.ticket;
  const bool first = !is_leased();
  if (first) {
    const bool takes_over = is_spoiled();
    past_ = {.headers = input.headers, .same_headers = !takes_over, .took_over = takes_over};
    leased_ = pool_.lease({video_, past_.headers, settings_, input.grain}, call.source());
  }
  const bool may_stay_broken = video_.traits->has(av::kStaysBroken);
  const bool keeps = may_stay_broken && !first && (ticket.entry || !kept_.empty());
  if (first || keeps) {
    av::copy_packet(*input.packet, first ? bytes_of(past_.headers.units) : ByteSpan{}, *outgoing_);
  } else {
    spare_ = std::exchange(outgoing_, std::move(input.packet));
  }
  if (may_stay_broken) {
    if (ticket.entry && !past_.first_entry) past_.first_entry = ticket;
    const std::optional<Ticket>& entry = past_.first_entry;
    if (entry && !entry->closed && ticket.is_shown_before(*entry) &&
        past_.leading.size() < kMostKept) {
      past_.leading.push_back(ticket.number);
    }
    if (past_.took_over && is_leading(ticket.number) && ticket.disposable) return;
    past_.may_hide_fault = past_.may_hide_fault || ticket.leaves_residue;
    // The flags of the pictures before the first entry may never come out.
    if (ticket.flawed || (ticket.leaves_residue && !entry)) note_fault(ticket.number);
    if (keeps) kept_.push_back(std::move(input));
  }
  DecoderOutput given = leased_.decoder->decode(*outgoing_, ticket.number, call);
  for (DecoderOutput::Picture& picture : given.pictures) {
    picture.prompted_by = std::min(picture.prompted_by, ticket.number);
  }
  take(std::move(given), output, call);
}

bool RunDecoder::is_leading(std::int64_t number) const {
  return std::ranges::binary_search(past_.leading, number);
}

void RunDecoder::note_fault(std::int64_t number) {
  if (!video_.traits->has(av::kStaysBroken) || is_leading(number)) return;
  past_.first_fault = std::min(past_.first_fault.value_or(number), number);
}

bool RunDecoder::take(DecoderOutput given, DecoderOutput& output, Call& call) {
  for (const std::int64_t tag : given.faulty) {
    note_fault(tag);
    if (!past_.took_over || !is_leading(tag)) output.faulty.push_back(tag);
  }
  if (given.unplaced_fault) {
    note_fault(-1);
    output.unplaced_fault = true;
  }
  for (DecoderOutput::Picture& picture : given.pictures) {
    if (past_.took_over && is_leading(picture.tag)) continue;
    if (settle(picture.tag, output, call)) return true;
    if (picture.flawed) note_fault(picture.tag);
    output.pictures.push_back(std::move(picture));
  }
  return false;
}

bool RunDecoder::settle(std::optional<std::int64_t> picture, DecoderOutput& output, Call& call) {
  while (!kept_.empty()) {
    const Ticket& entry = kept_.front().ticket;
    const auto is_reached = [&](const Input& each) {
      return each.ticket.number == picture && !each.ticket.is_shown_before(entry);
    };
    if (picture && std::ranges::none_of(kept_, is_reached)) break;
    if (past_.first_fault && *past_.first_fault < entry.number) {
      leased_ = {};
      for (Input& again : std::exchange(kept_, {})) send(std::move(again), output, call);
      return true;
    }
    const auto is_entry = [](const Input& each) { return each.ticket.entry; };
    kept_.erase(kept_.begin(), std::find_if(kept_.begin() + 1, kept_.end(), is_entry));
  }
  return false;
}

DecoderOutput RunDecoder::drain(bool unvouched, Call& call) {
  DecoderOutput output;
  // One that takes over must be drained in its turn.
  for (bool again = true; again;) {
    DecoderOutput given = leased_.decoder->drain(unvouched, call);
    past_.may_hide_fault = false;
    again = take(std::move(given), output, call) || settle(std::nullopt, output, call);
  }
  return output;
}

void RunDecoder::retire(bool reusable) {
  PooledDecoder used = std::exchange(leased_, {});
  const Past past = std::exchange(past_, {});
  kept_.clear();
  if (used.decoder && reusable && past.same_headers && !past.first_fault &&
      !(past.may_hide_fault && holds_a_fault(*used.decoder))) {
    pool_.give_back(std::move(used));
  }
}

}  // namespace surereel::detail
