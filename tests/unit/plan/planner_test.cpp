#include "plan/planner.h"

#include <gtest/gtest.h>

#include <array>

#include "index/model_stream.h"
#include "plan/selection.h"

namespace surereel::detail {
namespace {

std::vector<FrameNumber> random_request(std::mt19937& random, const FrameTable& table) {
  const auto odds = 1 + random() % 30;
  std::vector<FrameNumber> frames;
  for (FrameNumber frame = 0; frame < table.frame_count(); ++frame) {
    if (random() % odds == 0) frames.push_back(frame);
  }
  return frames;
}

/// Plays a plan on the model, and returns the frames that come out right.
std::vector<FrameNumber> played(const ModelStream& model, const std::vector<Step>& steps,
                                PacketNumber running_since = 0) {
  std::vector<FrameNumber> right;
  for (const Step& step : steps) {
    for (const auto [frame, want] : step.fills) {
      const PacketNumber packet = model.table.packet_of[frame];
      const PacketNumber start = step.gop ? model.table.gops[*step.gop].packet : running_since;
      if (packet <= step.last_packet && model.decodes(start, packet)) right.push_back(frame);
    }
  }
  return right;
}

std::int64_t total_cost(const std::vector<Step>& steps) {
  std::int64_t cost = 0;
  for (const Step& step : steps) cost += step.cost();
  return cost;
}

TEST(Planner, GivesEveryFrameAtTheLeastCost) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    const ModelStream model = ModelStream::random(random, 80);
    const std::vector<FrameNumber> wanted = random_request(random, model.table);
    const auto steps = plan_steps({&model.table}, wanted, {.join_adjacent = seed % 2 == 0});
    ASSERT_EQ(played(model, steps), wanted) << seed;
    ASSERT_EQ(total_cost(steps), model.least_cost(wanted)) << seed;
  }
}

TEST(Planner, StaysRightWhenItStepsBackOrDistrustsKeys) {
  for (unsigned seed = 0; seed < 300; ++seed) {
    std::mt19937 random(seed);
    const ModelStream model = ModelStream::random(random, 80);
    const std::vector<FrameNumber> wanted = random_request(random, model.table);
    const auto trusts = [](std::size_t key) { return key % 3 != 1; };
    const auto steps = plan_steps({.table = &model.table, .trusts_gop = trusts}, wanted,
                                  {.gops_back = static_cast<int>(seed % 5)});
    ASSERT_EQ(played(model, steps), wanted) << seed;
    for (const Step& step : steps) ASSERT_TRUE(trusts(step.gop.value())) << seed;
  }
}

TEST(Planner, GoesOnFromADecoderOnlyWhereThatIsRightAndNoDearer) {
  int resumed = 0;
  for (unsigned seed = 0; seed < 600; ++seed) {
    std::mt19937 random(seed);
    const ModelStream model = ModelStream::random(random, 40);
    const auto last = static_cast<FrameNumber>(random() % model.table.frame_count());
    const Step before = plan_steps({&model.table}, {&last, 1}).front();
    const Position position{last + 1, before.last_packet + 1, seed % 4 == 0};
    const std::vector<FrameNumber> wanted = random_request(random, model.table);
    const auto steps = plan_steps({&model.table, position}, wanted);
    ASSERT_EQ(played(model, steps, before.first_packet), wanted) << seed;
    ASSERT_LE(total_cost(steps), model.least_cost(wanted)) << seed;
    if (steps.empty() || steps.front().gop) continue;
    ++resumed;
    ASSERT_GT(wanted.front(), last) << seed;
    ASSERT_TRUE(!position.draining || steps.front().cost() == 0) << seed;
  }
  EXPECT_GT(resumed, 30);
}

TEST(Planner, MeetsWantsInAnyOrderAndDecodesEachGopOnce) {
  for (unsigned seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    const ModelStream model = ModelStream::random(random, 60);
    std::vector<FrameNumber> frames(20);
    for (FrameNumber& frame : frames) frame = static_cast<FrameNumber>(random() % 40);
    const std::vector<Step> steps = plan_steps({&model.table}, frames);
    ASSERT_EQ(total_cost(steps), model.least_cost(frames));
    std::vector<FrameNumber> met(frames.size(), kNoFrame);
    for (const Step& step : steps) {
      for (const Fill& fill : step.fills) met[fill.want] = fill.frame;
      // The model's packets are one byte each, end to end.
      ASSERT_EQ(step.bytes.begin, step.first_packet) << seed;
      ASSERT_EQ(step.bytes.end, step.last_packet + 1) << seed;
    }
    ASSERT_EQ(met, frames) << seed;
  }
}

TEST(Planner, SplitsOnlyWhatBalances) {
  const auto costing = [](PacketNumber packets) { return Step{0, 0, packets - 1}; };
  EXPECT_TRUE(splits_well(std::vector{costing(50), costing(40)}, 2));
  EXPECT_FALSE(splits_well(std::vector{costing(50), costing(2)}, 2));
  EXPECT_FALSE(splits_well(std::vector{costing(50), costing(40)}, 1));
  EXPECT_FALSE(splits_well(std::vector{costing(50), costing(40)}, 16));
}

TEST(Tolerance, PicksDistinctFramesWithinItThatNoOtherChoiceBeatsByMuch) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::mt19937 random(seed);
    const ModelStream model = ModelStream::random(random, 40);
    const FrameTable& table = model.table;
    const double tolerance = 0.04 * static_cast<double>(1 + random() % 9);
    const auto near = [&](FrameNumber frame, int place) {
      return std::abs(table.times[frame] - table.end_time * (place + 0.5) / 2) <= tolerance + 1e-9;
    };
    const auto chosen = sample_frames(table, {.count = 2, .tolerance = tolerance});
    ASSERT_TRUE(chosen[0] < chosen[1] && near(chosen[0], 0) && near(chosen[1], 1)) << seed;
    for (FrameNumber first = 0; first < table.frame_count(); ++first) {
      for (FrameNumber second = first + 1; near(first, 0) && second < table.frame_count();
           ++second) {
        // The cost model charges an anchor for the B-pictures shown just before it.
        constexpr int kLongestRun = 3;
        if (!near(second, 1)) continue;
        ASSERT_LE(model.least_cost(chosen), model.least_cost({first, second}) + 2 * kLongestRun);
      }
    }
  }
}

}  // namespace
}  // namespace surereel::detail
