#include "decode/damage_ledger.h"

#include <algorithm>

namespace surereel::detail {
namespace {

/// More than reordering and frame threads can keep inside a decoder.
constexpr std::size_t kRememberedPackets = 160;

}  // namespace

void DamageLedger::Taint::pass(const Record& record) {
  if (record.entry) *this = {false, now};
  if ((record.hurt || record.lost) && !record.disposable)
    (record.leading ? before_entry : now) = true;
}

void DamageLedger::sent(SentPacket packet) {
  if (packet.entry) {
    ++entries_;
    entry_pts_ = packet.pts;
  }
  Record record{packet};
  record.pending = packet.expect != Expect::Nothing;
  record.leading = packet.pts != kNoTime && packet.pts < entry_pts_;
  // What these are predicted from came before decoding began.
  record.excused = packet.excused || (record.leading && entries_ == 1);
  saw_trouble_ = saw_trouble_ || packet.hurt;
  records_.push_back(record);
  if (records_.size() <= kRememberedPackets) return;
  give_up(records_.front());
  at_front_.pass(records_.front());
  records_.pop_front();
}

void DamageLedger::failed(bool prompt) {
  if (records_.empty()) return;
  Record& last = records_.back();
  if (prompt) {
    last.suspect = true;
    last.hurt = last.hurt || !last.excused;
  } else {
    for (Record& record : records_) record.suspect = record.suspect || record.pending;
  }
  saw_trouble_ = saw_trouble_ || !prompt || !last.excused;
}

void DamageLedger::give_up(Record& record) {
  if (!record.pending) return;
  record.pending = false;
  record.lost = !record.excused && (record.suspect || record.expect == Expect::Picture);
  losses_ += record.lost ? 1 : 0;
}

void DamageLedger::found_hurt(std::int64_t number) {
  const auto record = std::ranges::find(records_, number, &Record::number);
  if (record != records_.end()) record->hurt = saw_trouble_ = true;
}

void DamageLedger::emerged(std::int64_t number, bool hurt, bool anchor) {
  const auto own = std::ranges::find(records_, number, &Record::number);
  if (own == records_.end()) return;
  own->pending = own->lost = false;
  own->hurt = own->hurt || hurt;
  saw_trouble_ = saw_trouble_ || hurt;
  for (auto earlier = records_.begin(); earlier != own; ++earlier) {
    const bool timed = earlier->pts != kNoTime && own->pts != kNoTime;
    if (timed ? earlier->pts <= own->pts : anchor) give_up(*earlier);
    own->leading = own->leading || (earlier->entry && earlier->pending);
  }
  // A picture that should have been shown first may also come later in the stream.
  for (auto later = own + 1; later != records_.end() && !later->entry; ++later) {
    if (later->expect == Expect::Picture && later->pts < own->pts) give_up(*later);
  }
}

void DamageLedger::give_up_before(std::int64_t number) {
  for (Record& record : records_) {
    if (record.number < number) give_up(record);
  }
}

bool DamageLedger::settled(std::int64_t number) const {
  return std::ranges::none_of(records_, [&](const Record& record) {
    return record.number < number && record.pending && !record.disposable && !record.excused;
  });
}

bool DamageLedger::damaged(std::int64_t number) const {
  Taint taint = at_front_;
  for (const Record& record : records_) {
    taint.pass(record);
    if (record.number >= number) {
      return record.hurt || taint.now || (record.leading && taint.before_entry);
    }
  }
  return taint.now;
}

const SentPacket& DamageLedger::packet(std::int64_t number) const {
  const auto found = std::ranges::find(records_, number, &Record::number);
  return found == records_.end() ? records_.back() : *found;
}

}  // namespace surereel::detail
