#include "index/frame_clock.h"

#include <gtest/gtest.h>

#include <vector>

namespace surereel::detail {
namespace {

using Times = std::vector<double>;

/// Ticks are seconds, and the stream says that it has a frame every 2.
Times times_for(const std::vector<std::int64_t>& pts, bool repaired) {
  FrameClock clock({1, 1}, 0.5);
  Times times;
  times.reserve(pts.size());
  for (const std::int64_t time : pts) times.push_back(clock.next(time, kNoTime, 0).time);
  EXPECT_EQ(clock.repaired(), repaired);
  return times;
}

TEST(FrameClock, KeepsTheFilesTimes) {
  EXPECT_EQ(times_for({-3, 1, 1, 50}, false), (Times{-3, 1, 1, 50}));
}

TEST(FrameClock, FillsInMissingTimes) {
  EXPECT_EQ(times_for({kNoTime, kNoTime, 9, kNoTime}, true), (Times{0, 2, 9, 11}));
}

TEST(FrameClock, KeepsTheGapsAfterARestart) {
  EXPECT_EQ(times_for({20, 21, 0, 3, 4}, true), (Times{20, 21, 23, 26, 27}));
}

TEST(FrameClock, ALostPicturesTimeMovesNoOther) {
  FrameClock clock({1, 1}, 0.5);
  EXPECT_EQ(clock.next(0, kNoTime, 0).time, 0);
  EXPECT_EQ(clock.next_lost(6, kNoTime, 0).time, 6);
  EXPECT_EQ(clock.next(2, kNoTime, 0).time, 2);
  EXPECT_FALSE(clock.repaired());
}

}  // namespace
}  // namespace surereel::detail
