#include "index/frame_clock.h"

#include <gtest/gtest.h>

#include <vector>

namespace surereel::detail {
namespace {

using Times = std::vector<double>;

/// Ticks are seconds, and the stream says that it has a frame every 2.
Times times_for(const std::vector<std::int64_t>& pts, bool repaired) {
  FrameClock clock({{1, 1}, 0.5});
  Times times;
  times.reserve(pts.size());
  for (const std::int64_t time : pts) times.push_back(clock.next({.pts = time}).time);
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

TEST(FrameClock, AShortOverlapMovesNoLaterTime) {
  FrameClock clock({.time_base = {1, 8}, .may_restart = false});
  Times times;
  for (const std::int64_t pts : {8, 10, 8, 9, 11})
    times.push_back(clock.next({.pts = pts}).time * 8);
  EXPECT_EQ(times, (Times{8, 10, 10, 10, 11}));
}

TEST(FrameClock, ALostPicturesTimeMovesNoOther) {
  FrameClock clock({{1, 1}, 0.5});
  EXPECT_EQ(clock.next({.pts = 0}).time, 0);
  EXPECT_EQ(clock.next({.pts = 6}, true).time, 6);
  EXPECT_EQ(clock.next({.pts = 2}).time, 2);
  EXPECT_FALSE(clock.repaired());
}

TEST(FrameClock, ALostPictureDoesNotOverruleTheContainersOrder) {
  FrameClock clock({{1, 1}, 1, 1});
  // I P B, and then another clip's picture, whose rank happens to come before those two.
  const std::vector<PacketTimes> packets{
      {0, 0, 0, 1, 0, true}, {1, 2, 1, 1, 4}, {2, 1, 2, 1, 2}, {3, 3, 3, 1, 1}};
  for (const PacketTimes& packet : packets) clock.sent(packet);
  EXPECT_EQ(clock.next(packets[0]).time, 0);
  clock.next(packets[3], true);
  EXPECT_EQ(clock.next(packets[2]).time, 1);
  EXPECT_EQ(clock.next(packets[1]).time, 2);
}

/// Sends I P B B P B B, one tick apart, and times the pictures from the first that is `shown`.
Times times_with_b_pictures(bool has_pts, const std::vector<std::int64_t>& ranks,
                            const std::vector<std::size_t>& shown) {
  FrameClock clock({{1, 1}, 1, 1});
  std::vector<PacketTimes> packets;
  for (std::int64_t number = 0; number < std::ssize(ranks); ++number) {
    packets.push_back({number, has_pts ? number : kNoTime, number, 1, ranks[number], number == 0});
    clock.sent(packets.back());
  }
  Times times;
  times.reserve(shown.size());
  for (const std::size_t number : shown) times.push_back(clock.next(packets[number]).time);
  EXPECT_TRUE(clock.repaired());
  return times;
}

TEST(FrameClock, TakesTheDtsAtWhichADecoderWouldGiveThePicture) {
  EXPECT_EQ(times_with_b_pictures(false, {0, 3, 1, 2}, {0, 2, 3, 1}), (Times{1, 2, 3, 4}));
}

TEST(FrameClock, LeavesTheirTurnsToLeadingPicturesThatAreNotShown) {
  EXPECT_EQ(times_with_b_pictures(false, {2, 0, 1, 4, 3}, {0, 4, 3}), (Times{3, 4, 5}));
}

TEST(FrameClock, HandsRoundTimesThatWereWrittenInDecodingOrder) {
  EXPECT_EQ(times_with_b_pictures(true, {0, 3, 1, 2}, {0, 2, 3, 1}), (Times{0, 1, 2, 3}));
}

}  // namespace
}  // namespace surereel::detail
