#include "bitstream/picture_file.h"

#include <gtest/gtest.h>

#include <fstream>
#include <iterator>
#include <vector>

#include "bitstream/units.h"

namespace surereel::detail {
namespace {

using namespace std::string_literals;

/// One directory, with an orientation of 6, whose link leads back to itself.
const std::string kCircularTiff =
    "II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\x08\0\0\0"s;

TEST(PictureFile, ATiffThatRunsInACircleEnds) {
  EXPECT_TRUE(why_not_read_whole(reading_from(bytes_of(kCircularTiff)), {}));
  EXPECT_EQ(read_exif_orientation(bytes_of(kCircularTiff)), (Orientation{3, false}));
}

// The sanitizers see any read outside the vectors.
TEST(PictureFile, EveryCutAndChangedByteIsSafe) {
  std::ifstream file(SUREREEL_CASES_DIR "/../odd/tiled.heic", std::ios::binary);
  const std::string heic(std::istreambuf_iterator<char>(file), {});
  ASSERT_TRUE(why_not_read_whole(reading_from(bytes_of(heic)), {true, true}));
  const std::string exif = "\x1A\0\0\0"s + kCircularTiff;
  for (const std::string& whole :
       {heic, kCircularTiff, "\x89PNG\r\n\x1A\n\0\0\0\x1A"s + "eXIf" + kCircularTiff,
        "RIFF\0\0\0\0WEBPVP8X\x0A\0\0\0\x02"s + std::string(9, '\0') + "ANMF\x12\0\0\0"s +
            std::string(18, '\0') + "EXIF" + exif,
        "v/1\x01\x02\0\0\0channels\0chlist\0\x13\0\0\0Z"s + std::string(18, '\0')}) {
    for (std::ptrdiff_t at = 0; at < std::ssize(whole); ++at) {
      std::vector<std::uint8_t> changed(whole.begin(), whole.end());
      changed[at] ^= 0xFF;
      for (const auto& bytes :
           {changed, std::vector<std::uint8_t>(whole.begin(), whole.begin() + at)}) {
        EXPECT_NO_THROW(std::ignore = why_not_read_whole(reading_from(bytes), {}));
        EXPECT_LT(read_exif_orientation(bytes).quarter_turns, 4);
        EXPECT_LE(first_picture_of_webp(bytes).size(), bytes.size());
      }
    }
  }
}

}  // namespace
}  // namespace surereel::detail
