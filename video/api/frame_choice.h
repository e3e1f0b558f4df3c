#pragma once

#include <deque>
#include <optional>
#include <utility>

#include "api/picture_stream.h"

namespace surereel::detail {

/// A picture, and how many times in a row it is to be given.
struct ChosenPicture {
  StreamedPicture picture;
  std::int64_t count = 1;
};

/// Takes every `stride`-th of the pictures that it is offered, or the one on screen at each tick.
/// Both count from the first.
class FrameChoice {
 public:
  FrameChoice(std::int64_t stride, std::optional<double> fps) : stride_(stride), fps_(fps) {}

  [[nodiscard]] bool is(std::int64_t stride, std::optional<double> fps) const {
    return stride == stride_ && fps == fps_;
  }
  /// Empty if it takes them all.
  [[nodiscard]] PictureFilter filter() const;
  /// Nothing marks the end.
  void offer(std::optional<StreamedPicture> picture, std::deque<ChosenPicture>& chosen);
  /// The picture that it has yet to decide on.
  [[nodiscard]] std::optional<StreamedPicture> take_back() { return std::exchange(held_, {}); }

 private:
  /// How many ticks come before this time.
  [[nodiscard]] std::int64_t ticks_before(double time) const;

  std::int64_t stride_;
  std::optional<double> fps_;
  std::optional<std::int64_t> first_number_;
  double first_time_ = 0;
  std::int64_t ticks_ = 0;
  std::optional<StreamedPicture> held_;
};

}  // namespace surereel::detail
