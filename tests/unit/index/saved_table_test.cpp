#include "index/saved_table.h"

#include <gtest/gtest.h>

#include "index/model_stream.h"

namespace surereel::detail {
namespace {

const Provenance kSavedFrom{1000, 2000, 3000, 1, 4, 5};

FrameTable table_to_save() {
  std::mt19937 random(1);
  FrameTable table = ModelStream::random(random, 40).table;
  table.headers.push_back({"record", "units", 18});
  table.gops.back().headers = 1;
  return table;
}

TEST(SavedTable, ComesBackWhole) {
  const SavedTable saved = decode_table(encode_table(kSavedFrom, {9, 16}, table_to_save())).value();
  EXPECT_EQ(saved.provenance, kSavedFrom);
  EXPECT_EQ(saved.picture_size, (Size{9, 16}));
  EXPECT_EQ(saved.table, table_to_save());
}

TEST(SavedTable, NoticesAnyCutOrChangedByte) {
  const std::string bytes = encode_table(kSavedFrom, {9, 16}, table_to_save());
  for (std::size_t place = 0; place < bytes.size(); ++place) {
    std::string changed = bytes;
    ++changed[place];
    ASSERT_FALSE(decode_table(changed)) << place;
    ASSERT_FALSE(decode_table(bytes.substr(0, place))) << place;
  }
}

TEST(SavedTable, RefusesATableThatContradictsItself) {
  FrameTable table = table_to_save();
  table.packet_of.back() = table.packet_count();
  EXPECT_FALSE(decode_table(encode_table(kSavedFrom, {9, 16}, table)));
  table = table_to_save();
  table.headers.clear();
  EXPECT_FALSE(decode_table(encode_table(kSavedFrom, {9, 16}, table)));
}

}  // namespace
}  // namespace surereel::detail
