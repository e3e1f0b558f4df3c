// What the targets of tests/fuzz have found.
#include <gtest/gtest.h>

#include <algorithm>

#include "plan/selection.h"

namespace surereel::detail {
namespace {

TEST(FuzzFindings, SamplesStayInOrderAmongFramesUnderANanosecondApart) {
  FrameTable table;
  table.times = {0, 100e-9, 100.6e-9, 200e-9};
  table.end_time = 300e-9;
  EXPECT_TRUE(std::ranges::is_sorted(sample_frames(table, {.count = 3000})));
}

}  // namespace
}  // namespace surereel::detail
