#include "decode/skipper.h"

#include <algorithm>

namespace surereel::detail {

const AVPacket* Skipper::read(bool looks_ahead, Call& call) {
  if (ahead_.empty() && !looks_ahead)
    return demuxer_.read(*packet_, call) ? packet_.get() : nullptr;
  if (ahead_.empty()) inspector_ = run_.inspector();
  while (looks_ahead && (ahead_.empty() || (ahead_.front().ticket.disposable &&
                                            std::ssize(ahead_) <= kFurthestReordering))) {
    av::PacketPtr packet = av::make_packet();
    if (!demuxer_.read(*packet, call)) break;
    const PacketFacts facts = inspect(*inspector_, *packet, run_.video());
    const Ticket ticket = ticket_for(demuxer_.packets_given() - 1, *packet, facts);
    ahead_.push_back({std::move(packet), ticket});
  }
  if (ahead_.empty()) return nullptr;
  packet_ = std::move(ahead_.front().packet);
  ahead_.pop_front();
  return packet_.get();
}

std::optional<Prospect> Skipper::prospect_of(const Ticket& ticket, Rational time_base) const {
  if (!last_given_ || run_.saw_trouble() || !ticket.rank || !last_given_->is_shown_before(ticket)) {
    return std::nullopt;
  }
  Prospect prospect{given_};
  bool plain = true;
  bool timed = ticket.pts != kNoTime;
  std::int64_t next_pts = INT64_MAX;
  const auto count = [&](const Ticket& other) {
    if (!other.shows_picture()) return;
    const bool before = other.is_shown_before(ticket);
    plain = plain && other.expect == Expect::Picture && other.rank && !other.flawed;
    timed = timed && other.pts != kNoTime && before == (other.pts < ticket.pts);
    prospect.number += before ? 1 : 0;
    if (!before) next_pts = std::min(next_pts, other.pts);
  };
  for (const Expected& each : expected_) count(each.ticket);
  for (const Ahead& each : ahead_) count(each.ticket);
  if (timed && next_pts != INT64_MAX) {
    prospect.time = to_seconds(ticket.pts, time_base);
    prospect.next_time = to_seconds(next_pts, time_base);
  }
  return plain ? std::optional(prospect) : std::nullopt;
}

void Skipper::expect(const Ticket& ticket, bool passed_over) {
  constexpr std::size_t kMostExpected = 256;
  if (expected_.size() == kMostExpected) {
    std::erase_if(expected_, [](const Expected& each) { return !each.passed_over; });
  }
  auto place = expected_.end();
  while (place != expected_.begin() && ticket.is_shown_before(place[-1].ticket)) --place;
  expected_.insert(place, {ticket, passed_over});
}

void Skipper::give(std::optional<Picture> picture, std::deque<Picture>& out) {
  const std::size_t had = out.size();
  std::erase_if(expected_, [&](const Expected& each) {
    if (picture && each.ticket.number == picture->ticket.number) return true;
    if (picture && !each.ticket.is_shown_before(picture->ticket)) return false;
    if (each.passed_over) out.push_back({{each.ticket, Fate::PassedOver}, nullptr});
    return true;
  });
  if (picture) last_given_ = out.emplace_back(std::move(*picture)).ticket;
  given_ += static_cast<std::int64_t>(out.size() - had);
}

}  // namespace surereel::detail
