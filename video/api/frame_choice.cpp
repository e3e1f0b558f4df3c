#include "api/frame_choice.h"

#include <algorithm>

#include "plan/selection.h"

namespace surereel::detail {

std::int64_t FrameChoice::ticks_before(double time) const {
  const double ticks = std::ceil((time - kTimeEpsilon - first_time_) * fps_.value_or(0));
  return static_cast<std::int64_t>(std::clamp(ticks, 0.0, 0x1p62));
}

PictureFilter FrameChoice::filter() const {
  if (is(1, std::nullopt)) return {};
  return [this](const Prospect& prospect) {
    if (!first_number_) return true;
    if (!fps_) return (prospect.number - *first_number_) % stride_ == 0;
    return !prospect.time || !prospect.next_time ||
           ticks_before(*prospect.next_time) >
               ticks_before(*prospect.time - slack_for_gap(HUGE_VAL));
  };
}

void FrameChoice::offer(std::optional<StreamedPicture> picture, std::deque<ChosenPicture>& chosen) {
  if (picture && !first_number_) {
    first_number_ = picture->number;
    first_time_ = picture->time;
  }
  if (!fps_) {
    if (picture && (picture->number - first_number_.value_or(0)) % stride_ == 0) {
      chosen.push_back({std::move(*picture)});
    }
    return;
  }
  // A picture has the ticks until the next one comes, as `Video::at` would give them.
  if (held_) {
    const double end = picture ? picture->time : held_->time + held_->duration;
    const std::int64_t until = ticks_before(end - slack_for_gap(end - held_->time));
    if (until > ticks_) chosen.push_back({std::move(*held_), until - std::exchange(ticks_, until)});
  }
  held_ = std::move(picture);
}

}  // namespace surereel::detail
