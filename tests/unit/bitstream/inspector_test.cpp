#include "bitstream/inspector.h"

#include <gtest/gtest.h>

#include <string>
#include <string_view>

namespace surereel::detail {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kPictureHeader = "\0\0\1\x00\x00\x0F\xFF\xF8"sv;
constexpr std::string_view kTopField = "\0\0\1\xB5\x8F\xFF\xF1\x80"sv;

PacketFacts inspect_mpeg2(int headers, int fields) {
  std::string packet;
  for (int i = 0; i < fields; ++i) {
    if (i < headers) packet += kPictureHeader;
    packet += kTopField;
  }
  return PacketInspector(Syntax::Mpeg2, {}).inspect(bytes_of(packet), false);
}

TEST(PacketInspector, CountsAnMpeg2FieldPairAsOnePicture) {
  const PacketFacts facts = inspect_mpeg2(2, 2);
  EXPECT_EQ(facts.pictures, 1);
  EXPECT_FALSE(facts.irregular);
}

TEST(PacketInspector, LeavesMpeg2FieldsWithoutPictureHeadersToDecoding) {
  for (const int headers : {0, 1}) {
    const PacketFacts facts = inspect_mpeg2(headers, 4);
    EXPECT_EQ(facts.pictures, 0);
    EXPECT_TRUE(facts.irregular);
  }
}

}  // namespace
}  // namespace surereel::detail
