#include "loader/schedule.h"

#include <gmock/gmock.h>

#include <map>

#include "loader/crops.h"
#include "surereel/source_list.h"

namespace surereel::detail::loader {
namespace {

std::vector<std::int64_t> sources_in(const Schedule& schedule) {
  std::vector<std::int64_t> sources(schedule.slots());
  for (std::int64_t slot = 0; slot < schedule.slots(); ++slot)
    sources[slot] = schedule.source(slot);
  return sources;
}

TEST(LoaderSchedule, GivesEveryViewToOneRank) {
  for (const int sources : {0, 1, 5, 12}) {
    for (const int ranks : {1, 2, 3, 7}) {
      ClipOptions clips{
          .batch_size = 4, .clips = 2, .crops = 3, .shuffle = true, .world_size = ranks};
      std::map<std::pair<std::int64_t, std::int64_t>, int> seen;
      for (clips.rank = 0; clips.rank < ranks; ++clips.rank) {
        const Schedule schedule(sources, clips, 1, 2);
        EXPECT_EQ(schedule.slots(), (sources + ranks - 1) / ranks * 6);
        for (std::int64_t slot = 0; slot < schedule.slots(); ++slot) {
          if (!schedule.is_padding(slot)) ++seen[{schedule.source(slot), slot % 6}];
        }
      }
      EXPECT_EQ(seen.size(), sources * 6);
      EXPECT_THAT(seen, testing::Each(testing::Pair(testing::_, 1)));
    }
  }
}

TEST(LoaderSchedule, DropsPaddingAndPartBatches) {
  const ClipOptions clips{.batch_size = 2, .drop_last = true, .rank = 1, .world_size = 2};
  EXPECT_THAT(sources_in(Schedule(11, clips, 0, 0)), testing::ElementsAre(1, 3, 5, 7));
}

TEST(LoaderSchedule, PadsWithTheEpochsFirstRows) {
  EXPECT_THAT(sources_in(Schedule(4, {.rank = 2, .world_size = 3}, 0, 0)),
              testing::ElementsAre(2, 1));
  EXPECT_THAT(sources_in(Schedule(2, {.rank = 6, .world_size = 7}, 0, 0)), testing::ElementsAre(0));
}

TEST(LoaderSchedule, ShufflesEvenly) {
  std::map<std::vector<std::int64_t>, int> orders;
  for (int epoch = 0; epoch < 6000; ++epoch) {
    ++orders[sources_in(Schedule(3, {.shuffle = true}, 0, epoch))];
  }
  EXPECT_EQ(orders.size(), 6);
  for (const auto& [order, count] : orders) EXPECT_NEAR(count, 1000, 120);
}

// Saved states rely on these numbers, so a change to them needs a new LoaderState::kVersion.
TEST(LoaderDice, AreSplitMix64) {
  Dice dice{};
  EXPECT_EQ(dice.below(std::int64_t{1} << 32), 0x7b1dcdaf);
  EXPECT_EQ(dice.below(std::int64_t{1} << 32), 0xa1b965f4);
}

TEST(LoaderCrop, KeepsToItsRangeAndItsRegion) {
  const Crop within{10, 20, 300, 400};
  Dice dice{1};
  double least = 1;
  double most = 0;
  for (int draw = 0; draw < 1000; ++draw) {
    const Crop crop = choose_crop(within, {.scale = {0.2, 0.6}}, dice);
    ASSERT_TRUE(crop.top >= 10 && crop.top + crop.height <= 310);
    ASSERT_TRUE(crop.left >= 20 && crop.left + crop.width <= 420);
    const double ratio = static_cast<double>(crop.width) / crop.height;
    ASSERT_TRUE(ratio > 0.74 && ratio < 1.35) << ratio;
    least = std::min(least, crop.width * crop.height / 120000.0);
    most = std::max(most, crop.width * crop.height / 120000.0);
  }
  EXPECT_NEAR(least, 0.2, 0.01);
  EXPECT_NEAR(most, 0.6, 0.01);
}

TEST(LoaderCrop, FallsBackToTheCentre) {
  Dice dice{1};
  EXPECT_EQ(choose_crop({0, 0, 30, 1000}, {.scale = {0.9, 1}}, dice), (Crop{0, 480, 30, 40}));
  EXPECT_EQ(choose_crop({0, 0, 1000, 30}, {.scale = {0.9, 1}}, dice), (Crop{480, 0, 40, 30}));
}

TEST(LoaderCrop, KeepsItsRatioAsDisplayed) {
  Dice dice{1};
  const Crop crop = choose_crop({0, 0, 400, 400}, {.scale = {0.2, 0.2}, .ratio = {1, 1}}, dice, 2);
  EXPECT_NEAR(2.0 * crop.width / crop.height, 1, 0.01);
}

TEST(LoaderCrop, IsTheSamePartOfAnotherPicture) {
  EXPECT_EQ(same_part({20, 40, 30, 60}, {10, 20, 100, 200}, {1, 2, 50, 20}), (Crop{6, 4, 15, 6}));
  EXPECT_EQ(same_part({99, 99, 1, 1}, {0, 0, 100, 100}, {0, 0, 4, 4}), (Crop{3, 3, 1, 1}));
}

TEST(SourceList, NeverTurnsAPathIntoAUrl) {
  SourceList list{"a.mp4", "", Source("rtsp://a/b"), Source::bytes({})};
  list.add_text("rtsp://a/b");
  ASSERT_EQ(list.size(), 5);
  EXPECT_EQ(list[0].name(), "a.mp4");
  EXPECT_EQ(list[1].name(), "");
  EXPECT_TRUE(std::holds_alternative<std::filesystem::path>(list[2].origin()));
  EXPECT_TRUE(std::holds_alternative<Source::Bytes>(list[3].origin()));
  EXPECT_TRUE(std::holds_alternative<Source::Url>(list[4].origin()));
  EXPECT_THROW(static_cast<void>(list[5]), std::out_of_range);
}

}  // namespace
}  // namespace surereel::detail::loader
