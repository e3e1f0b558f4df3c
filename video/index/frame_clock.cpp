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

void FrameClock::sent(const PacketTimes& packet) {
  // Far more than reordering and frame threads can keep inside a decoder.
  constexpr std::size_t kRemembered = 512;
  if (!stream_.delay) return;
  sent_.push_back({packet, fell(packet.pts, last_sent_pts_)});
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

std::int64_t FrameClock::leading_count(std::int64_t place) const {
  const auto later = sent_.begin() + place + 1;
  const auto trails = [&](const Sent& each) { return !each.is_shown_before(sent_[place]); };
  return std::find_if(later, sent_.end(), trails) - later;
}

std::int64_t FrameClock::turn_of(std::int64_t place) const {
  // Counting starts again at each entry, in case some packet has given no picture. Its leading
  // pictures have their turns whether or not they are shown.
  return last_turn_ && !sent_[place].entry ? *last_turn_ + 1 : place + leading_count(place);
}

std::int64_t FrameClock::dts_at(std::int64_t place) const {
  return place >= 0 && place < std::ssize(sent_) ? sent_[place].dts : kNoTime;
}

bool FrameClock::can_time(const PacketTimes& picture) const {
  const std::int64_t place = place_of(picture);
  if (place == std::ssize(sent_)) return true;
  // Only a packet after an entry's leading pictures shows that they are over.
  const bool counts_leading =
      !last_turn_ || (picture.entry && (stream_.lacks_pts || picture.pts == kNoTime));
  const int wait = std::max(stream_.delay.value_or(0), counts_leading ? 1 : 0);
  return turn_of(place) + wait < std::ssize(sent_);
}

void FrameClock::hand_round_pts(std::int64_t place) {
  Sent& own = sent_[place];
  if (own.pts == kNoTime || !own.rank || stream_.lacks_pts) return;
  // A first picture's leading pictures are never shown, but have their times.
  const std::int64_t end = place + 1 + (last_turn_ ? 0 : leading_count(place));
  for (std::int64_t at = std::max<std::int64_t>(place - kFurthestReordering, 0); at < end; ++at) {
    Sent& other = sent_[at];
    if (other.shown || other.pts == kNoTime || !other.rank || at == place) continue;
    if (at < place ? other.rank <= own.rank || other.pts >= own.pts : other.pts <= own.pts)
      continue;
    std::swap(other.pts, own.pts);
    retimed_ = true;
  }
  // One that shares its time is out of turn: a seek to that time would pass over it.
  const auto is_as_late = [&](const Sent& leading) { return leading.pts == own.pts; };
  state_.fallen =
      state_.fallen || std::any_of(sent_.begin() + place + 1, sent_.begin() + end, is_as_late);
}

bool FrameClock::states_order_near(std::int64_t place) const {
  const auto first = sent_.begin() + std::max<std::int64_t>(place - kFurthestReordering, 0);
  return std::ranges::any_of(first, sent_.begin() + place + 1, &Sent::reordered);
}

FrameClock::Reading FrameClock::next(PacketTimes picture, bool lost) {
  std::int64_t delayed_dts = picture.dts;
  if (const std::int64_t place = place_of(picture); place < std::ssize(sent_)) {
    // A lost picture's rank may be another clip's, so it does not overrule the container's order.
    if (!lost || !states_order_near(place)) hand_round_pts(place);
    const std::int64_t turn = turn_of(place);
    last_turn_ = turn;
    sent_[place].shown = true;
    picture.pts = sent_[place].pts;
    picture.dts = dts_at(turn);
    delayed_dts = dts_at(turn + stream_.delay.value_or(0));
  }
  State trial = state_;
  return read(lost && picture.pts != kNoTime && !stream_.lacks_pts ? trial : state_, picture,
              delayed_dts);
}

FrameClock::Reading FrameClock::read(State& state, const PacketTimes& picture,
                                     std::int64_t delayed_dts) const {
  // With no ranks to hand times round by, ones that fall again and again are given up for the dts.
  if (!picture.rank) {
    state.pts_faults += static_cast<int>(fell(picture.pts, state.last_pts)) -
                        static_cast<int>(fell(picture.dts, state.last_dts));
  }
  const bool has_pts = picture.pts != kNoTime && (picture.rank || state.pts_faults < 2);
  const bool by_dts = !has_pts || (stream_.lacks_pts && stream_.delay);
  const std::int64_t ticks = by_dts ? delayed_dts : picture.pts;
  const std::optional<double> stated =
      ticks == kNoTime ? std::nullopt : std::optional(to_seconds(ticks, stream_.time_base));

  const std::optional<Reading> last = state.last;
  const double usual_duration = stream_.fps ? 1 / *stream_.fps : kFallbackFrameDuration;
  Reading reading{stated.value_or(0), picture.duration > 0
                                          ? to_seconds(picture.duration, stream_.time_base)
                                          : usual_duration};
  const bool usable =
      stated && (!last || *stated > last->time || (*stated == last->time && !state.rejected));
  const bool overlaps = !usable && stated && last && !stream_.may_restart && !state.rejected &&
                        last->time - *stated < kLongestOverlap;
  if (overlaps) {
    reading.time = last->time;
  } else if (!usable && last) {
    const bool gap_known = stated && state.rejected && *stated > *state.rejected;
    reading.time =
        gap_known ? std::max(*stated + state.offset, last->time) : last->time + last->duration;
    if (stated && !gap_known) state.offset = reading.time - *stated;
  }
  state.rejected = usable || overlaps ? std::nullopt : stated;
  state.repaired = state.repaired || !usable || !has_pts;
  state.fallen = state.fallen || (!usable && (stated || !last));
  state.last = reading;
  return reading;
}

}  // namespace surereel::detail
