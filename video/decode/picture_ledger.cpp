#include "decode/picture_ledger.h"

#include <algorithm>

#include "index/frame_table.h"

namespace surereel::detail {
namespace {

/// More than reordering and frame threads can keep inside a decoder.
constexpr std::size_t kRememberedPackets = 160;

}  // namespace

PictureLedger::Record& PictureLedger::record_of(std::int64_t number) {
  // Numbers rise, so it is no further from the end than its number is from the last.
  const std::int64_t behind = records_.back().number - std::max<std::int64_t>(number, 0);
  const auto reach = std::clamp<std::int64_t>(behind + 1, 0, std::ssize(records_));
  const auto found =
      std::ranges::lower_bound(records_.end() - reach, records_.end(), number, {}, &Record::number);
  return found != records_.end() && found->number == number ? *found : records_.back();
}

bool PictureLedger::precedes_start(const Record& record) const {
  if (!start_ || record.is_shown_before(*start_)) return true;
  // An intra refresh may end at a B-picture, whose anchor came before it and is shown after.
  return record.number < start_->number && (start_->entry || !record.rank || !start_->rank);
}

void PictureLedger::sent(const Ticket& ticket) {
  all_given_up_ = false;
  if (ticket.expect == Expect::SecondField && !records_.empty()) {
    Record& first_field = records_.back();
    first_field.duration += ticket.duration;
    first_field.expect = Expect::Picture;
    if (ticket.flawed) mark_flawed(first_field);
  }
  if (ticket.entry) last_entry_ = ticket;
  // By the headers, since whether a damaged picture emerges can depend on the threads.
  if (!ticket.lacks_past && !start_) start_ = ticket;
  Record& record = records_.emplace_back(Record{ticket});
  record.pending = ticket.expect >= Expect::Maybe;
  record.leading = last_entry_ && !last_entry_->closed && ticket.is_shown_before(*last_entry_);
  if (ticket.flawed) mark_flawed(record);
  if (records_.size() <= kRememberedPackets) return;
  give_up(records_.front());
  spread(at_front_, records_.front());
  records_.pop_front();
  if (settled_ > 0) --settled_;
}

std::ranges::subrange<PictureLedger::Records::iterator> PictureLedger::unsettled() {
  while (settled_ < std::ssize(records_) && !records_[settled_].pending) ++settled_;
  return {records_.begin() + settled_, records_.end()};
}

void PictureLedger::mark_flawed(Record& record) {
  record.flawed = true;
  saw_trouble_ = saw_trouble_ || !precedes_start(record);
}

void PictureLedger::faulted(std::optional<std::int64_t> number) {
  for (auto record = records_.begin(); record != records_.end(); ++record) {
    if (!number) {
      record->suspect = record->suspect || record->pending;
      saw_trouble_ = saw_trouble_ || (record->pending && !precedes_start(*record));
    } else if (record->number == number && record->expect != Expect::Nothing) {
      const bool second = record->expect == Expect::SecondField && record != records_.begin();
      Record& picture = second ? record[-1] : *record;
      picture.suspect = true;
      mark_flawed(picture);
    }
  }
}

void PictureLedger::give_up(Record& record) {
  if (!std::exchange(record.pending, false) || precedes_start(record)) return;
  record.lost = record.suspect || record.expect == Expect::Picture;
  saw_trouble_ = saw_trouble_ || record.lost;
  if (record.lost && !record.hidden) lost_.push_back(record);
}

void PictureLedger::give_up(std::int64_t number) { give_up(record_of(number)); }

void PictureLedger::give_up_all() {
  for (Record& record : records_) give_up(record);
  all_given_up_ = true;
}

bool PictureLedger::emerged(std::int64_t number, bool flawed, bool anchor,
                            std::int64_t prompted_by) {
  Record& own = record_of(number);
  if (own.given_as_lost) return false;
  if (!start_ || (own.number < start_->number && precedes_start(own))) start_ = own;
  own.pending = false;
  own.prompted_by = std::clamp(prompted_by, own.number, records_.back().number);
  if (std::exchange(own.lost, false)) {
    std::erase_if(lost_, [&](const Ticket& lost) { return lost.number == own.number; });
  }
  if (flawed) mark_flawed(own);
  if (!own.hidden) waiting_.push_back(own.number);
  for (Record& earlier : unsettled()) {
    if (earlier.number >= own.number) break;
    if (!earlier.pending) continue;
    own.leading = own.leading || (earlier.entry && !earlier.closed && !own.entry);
    // A picture that is expected has until the next entry, in case the decoder orders it otherwise.
    const bool timed = earlier.pts != kNoTime && own.pts != kNoTime;
    const bool passed =
        (timed || (earlier.rank && own.rank)) ? earlier.is_shown_before(own) : anchor;
    if (own.entry || (passed && earlier.expect == Expect::Maybe)) give_up(earlier);
  }
  return !own.hidden;
}

bool PictureLedger::holds_back(const Record& record, const Record& picture) const {
  if (!record.pending || precedes_start(record) || record.number > picture.prompted_by)
    return false;
  return (record.number < picture.number && !record.disposable) ||
         (record.expect == Expect::Picture && record.is_shown_before(picture) &&
          (record.number < picture.number || (record.rank && picture.rank)));
}

void PictureLedger::spread(Taint& taint, const Record& record) const {
  if (record.entry) taint = {false, taint.now};
  if (!(record.flawed || record.lost) || precedes_start(record)) return;
  // A leading picture whose past is damaged has most likely failed for that alone.
  if (record.leaves_residue && !(record.leading && taint.before_entry)) taint.now = true;
  if (!record.disposable) (record.leading ? taint.before_entry : taint.now) = true;
}

bool PictureLedger::is_tainted(const Record& picture) const {
  if (!saw_trouble_ || picture.entry) return false;
  Taint taint = at_front_;
  for (const Record& record : records_) {
    if (record.number < picture.number) spread(taint, record);
  }
  return taint.now || (picture.leading && taint.before_entry);
}

std::optional<Verdict> PictureLedger::next() {
  Record* picture = waiting_.empty() ? nullptr : &record_of(waiting_.front());
  for (Record& record : unsettled()) {
    if (picture == nullptr || !holds_back(record, *picture)) continue;
    if (std::ssize(waiting_) <= kLongestRunOfB) return std::nullopt;
    give_up(record);
  }
  const auto is_later = [&](const Ticket& each) {
    return picture != nullptr && each.number > picture->prompted_by;
  };
  const auto lost = std::ranges::min_element(lost_, [&](const Ticket& left, const Ticket& right) {
    return is_later(left) == is_later(right) ? left.is_shown_before(right) : is_later(right);
  });
  if (lost != lost_.end() && !is_later(*lost) &&
      (picture != nullptr ? lost->is_shown_before(*picture)
                          : all_given_up_ || lost_.size() > kRememberedPackets)) {
    Record& record = record_of(lost->number);
    record.given_as_lost = record.given_as_lost || record.number == lost->number;
    const Verdict verdict{*lost, Fate::Lost, is_tainted(record)};
    lost_.erase(lost);
    return verdict;
  }
  if (picture == nullptr) return std::nullopt;
  waiting_.pop_front();
  const bool tainted = is_tainted(*picture);
  return Verdict{*picture, tainted || picture->flawed ? Fate::Damaged : Fate::Intact, tainted};
}

}  // namespace surereel::detail
