#include "base/printable.h"

#include <gtest/gtest.h>

namespace surereel::detail {
namespace {

TEST(Printable, LeavesOrdinaryNamesAlone) {
  for (const char* name : {"", "take1: café 视频 🎬.mp4", "{} %s \"a\" \\"}) {
    EXPECT_EQ(printable(name), name);
  }
}

TEST(Printable, EscapesWhatATerminalWouldObey) {
  EXPECT_EQ(printable("a\x1b[2J\r\n\x7f"), R"(a\x1b[2J\x0d\x0a\x7f)");
  EXPECT_EQ(printable("\xc2\x9b"), R"(\xc2\x9b)");
  EXPECT_EQ(printable(std::string{'\xe2', '\x80', '\xae'}), R"(\xe2\x80\xae)");
}

TEST(Printable, EscapesWhatIsNotUtf8) {
  EXPECT_EQ(printable("caf\xe9.mp4"), R"(caf\xe9.mp4)");
  EXPECT_EQ(printable("\xe8\xa7"), R"(\xe8\xa7)");
  EXPECT_EQ(printable("\xc1\x81"), R"(\xc1\x81)");
  EXPECT_EQ(printable("\xed\xa0\x80"), R"(\xed\xa0\x80)");
}

}  // namespace
}  // namespace surereel::detail
