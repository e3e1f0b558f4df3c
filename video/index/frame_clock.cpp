#include "index/frame_clock.h"

#include <algorithm>

namespace surereel::detail {
namespace {

bool fell(std::int64_t time, std::int64_t& last) {
  if (time == kNoTime) return false;
  const bool fault = last != kNoTime && time < last;
  last = time;
  return fault;
}

}  // namespace

FrameClock::FrameClock(Rational time_base, std::optional<double> fps, std::optional<int> delay)
    : time_base_(time_base),
      usual_duration_(fps ? 1 / *fps : kFallbackFrameDuration),
      delay_(delay) {}

void FrameClock::sent(const PacketTimes& packet) {
  // Far more than reordering and frame threads can keep inside a decoder.
  constexpr std::size_t kRemembered = 512;
  if (!delay_) return;
  sent_.push_back({packet, packet.pts != kNoTime && packet.pts == packet.dts});
  if (sent_.size() <= kRemembered) return;
  sent_.pop_front();
  if (last_turn_) --*last_turn_;
}

std::int64_t FrameClock::place_of(const PacketTimes& picture) const {
  const auto found = std::find_if(sent_.rbegin(), sent_.rend(),
                                  [&](const Sent& each) { return each.number <= picture.number; });
  return found != sent_.rend() && found->number == picture.number ? sent_.rend() - found - 1
                                                                  : std::ssize(sent_);
}

std::int64_t FrameClock::turn_of(std::int64_t place) const {
  const Sent& own = sent_[place];
  // Counting starts again at each entry, in case some packet has given no picture.
  if (last_turn_ && !own.entry) return *last_turn_ + 1;
  const auto later = sent_.begin() + place + 1;
  if (last_turn_) return place + std::ranges::count(later, sent_.end(), true, &Sent::shown);
  // The first picture's leading pictures are never shown, but they have their turns.
  const auto trails = [&](const Sent& each) { return delay_ == 0 || !each.is_shown_before(own); };
  return place + (std::find_if(later, sent_.end(), trails) - later);
}

std::int64_t FrameClock::dts_at(std::int64_t place) const {
  return place >= 0 && place < std::ssize(sent_) ? sent_[place].dts : kNoTime;
}

bool FrameClock::can_time(const PacketTimes& picture) const {
  const std::int64_t place = place_of(picture);
  return place == std::ssize(sent_) || turn_of(place) + delay_.value_or(0) < std::ssize(sent_);
}

void FrameClock::take_earliest_pts(std::int64_t place) {
  Sent& own = sent_[place];
  if (!own.timed_as_decoded || !own.rank) return;
  for (std::int64_t at = std::max<std::int64_t>(place - kFurthestReordering, 0); at < place; ++at) {
    Sent& earlier = sent_[at];
    if (earlier.shown || !earlier.timed_as_decoded || earlier.rank <= own.rank ||
        earlier.pts >= own.pts) {
      continue;
    }
    std::swap(earlier.pts, own.pts);
    retimed_ = true;
  }
}

FrameClock::Reading FrameClock::next(PacketTimes picture, bool lost) {
  std::int64_t delayed_dts = picture.dts;
  if (const std::int64_t place = place_of(picture); place < std::ssize(sent_)) {
    take_earliest_pts(place);
    const std::int64_t turn = turn_of(place);
    last_turn_ = turn;
    sent_[place].shown = true;
    picture.pts = sent_[place].pts;
    picture.dts = dts_at(turn);
    delayed_dts = dts_at(turn + delay_.value_or(0));
  }
  State trial = state_;
  return read(lost && picture.pts != kNoTime ? trial : state_, picture, delayed_dts);
}

FrameClock::Reading FrameClock::read(State& state, const PacketTimes& picture,
                                     std::int64_t delayed_dts) const {
  state.pts_faults += static_cast<int>(fell(picture.pts, state.last_pts)) -
                      static_cast<int>(fell(picture.dts, state.last_dts));
  // Times that fall again and again were written in decoding order, so the dts is the better one.
  const bool use_pts = picture.pts != kNoTime && state.pts_faults < 2;
  const std::int64_t ticks = use_pts ? picture.pts : delayed_dts;
  const std::optional<double> stated =
      ticks == kNoTime ? std::nullopt : std::optional(to_seconds(ticks, time_base_));

  const std::optional<Reading> last = state.last;
  Reading reading{stated.value_or(0), picture.duration > 0
                                          ? to_seconds(picture.duration, time_base_)
                                          : usual_duration_};
  const bool usable =
      stated && (!last || *stated > last->time || (*stated == last->time && !state.rejected));
  if (!usable && last) {
    const bool gap_known = stated && state.rejected && *stated > *state.rejected;
    reading.time =
        gap_known ? std::max(*stated + state.offset, last->time) : last->time + last->duration;
    if (stated && !gap_known) state.offset = reading.time - *stated;
  }
  state.rejected = usable ? std::nullopt : stated;
  state.repaired = state.repaired || !usable || !use_pts;
  state.fallen = state.fallen || state.rejected || (!stated && !last) || state.pts_faults > 0;
  state.last = reading;
  return reading;
}

}  // namespace surereel::detail
