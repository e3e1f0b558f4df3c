#include "surereel/sheet.h"

#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "surereel/clip_loader.h"
#include "surereel/video_reader.h"
#include "tools/sheet/layout.h"

namespace surereel {
namespace {

using testing::ElementsAre;

constexpr const char* kSheetClip = SUREREEL_CASES_DIR "/h264_b_pyramid.mp4";
constexpr SheetOptions kTwoTiles = {.count = 2, .tile_size = 160};

/// (H, W, 3).
Tensor sheet_pixels(const std::string& png) {
  const Options options = {.picture = {.layout = Layout::HWC}};
  return VideoReader(Source::bytes(std::as_bytes(std::span(png))), options).next().value().data;
}

int greatest_sheet_difference(const std::string& one, const std::string& other) {
  const Tensor a = sheet_pixels(one);
  const Tensor b = sheet_pixels(other);
  if (a.shape() != b.shape()) return 256;
  int greatest = 0;
  for (std::size_t i = 0, count = a.byte_count(); i < count; ++i) {
    greatest =
        std::max(greatest, std::abs(a.data_as<std::uint8_t>()[i] - b.data_as<std::uint8_t>()[i]));
  }
  return greatest;
}

std::array<int, 3> sheet_pixel(const Tensor& sheet, int y, int x) {
  const std::uint8_t* pixel = sheet[y].data_as<std::uint8_t>() + x * 3;
  return {pixel[0], pixel[1], pixel[2]};
}

Frames two_frames(const PictureOptions& picture) {
  return Video(kSheetClip, {.picture = picture}).frames({7, 40});
}

Frames one_grey_row(std::vector<float> values, bool damaged = false) {
  const Tensor data = Tensor::empty(DType::Float32, {1, 1, 1, std::ssize(values)});
  std::copy(values.begin(), values.end(), data.data_as<float>());
  return {.data = data, .pts = {0}, .duration = {1}, .index = {0}, .damaged = {damaged}};
}

TEST(Sheet, HoldsTheFramesAtTheCentresOfEqualRuns) {
  const Video video(kSheetClip, {.picture = {.layout = Layout::HWC}});
  const Tensor sheet = sheet_pixels(contact_sheet(video, kTwoTiles));
  for (const int tile : {0, 1}) {
    const Tensor frame = video[video.size() * (2 * tile + 1) / 4].data;
    for (int y = 0; y < 96; y += 5) {
      for (int x = 0; x < 160; x += 3) {
        ASSERT_EQ(sheet_pixel(sheet, 6 + y, 6 + 166 * tile + x), sheet_pixel(frame, y, x));
      }
    }
  }
}

TEST(Sheet, OfAVideoIsTheSameWhateverItsValuesLookLike) {
  const std::string plain = contact_sheet(Video(kSheetClip), kTwoTiles);
  for (const PictureOptions& picture :
       std::vector<PictureOptions>{{.pixels = Pixels::Bgr,
       .dtype = DType::Float16,
       .mean = {0.5},
       .std = {0.2},
       .layout = Layout::HWC},
                                   {.pixels = Pixels::Yuv, .borrow = true}}) {
    EXPECT_TRUE(contact_sheet(Video(kSheetClip, {.picture = picture}), kTwoTiles) == plain);
  }
  EXPECT_FALSE(contact_sheet(Video(kSheetClip, {.picture = {.flip = true}}), kTwoTiles) == plain);
}

TEST(Sheet, ShowsFramesOfEveryDtypeAndLayout) {
  const std::string plain = contact_sheet(two_frames({}), kTwoTiles);
  for (const DType dtype :
       {DType::UInt8, DType::UInt16, DType::Float32, DType::Float16, DType::BFloat16}) {
    for (const Layout layout : {Layout::CHW, Layout::HWC}) {
      const std::string sheet =
          contact_sheet(two_frames({.dtype = dtype, .layout = layout}), kTwoTiles);
      EXPECT_LE(greatest_sheet_difference(sheet, plain), 2) << name_of(dtype);
    }
  }
}

TEST(Sheet, UndoesTheOptionsThatFramesWereMadeWith) {
  const PictureOptions picture = {.pixels = Pixels::Bgr,
                                  .dtype = DType::Float32,
                                  .mean = {0.2, 0.4, 0.6},
                                  .std = {0.1, 0.3, 2}};
  EXPECT_LE(greatest_sheet_difference(contact_sheet(two_frames(picture), kTwoTiles, picture),
                                      contact_sheet(two_frames({}), kTwoTiles)),
            1);
}

TEST(Sheet, ShowsTheFirstPlaneOfYuv) {
  const Frames frames = two_frames({.pixels = Pixels::Yuv});
  const int luma = frames.planes[0][0][90].data_as<std::uint8_t>()[3];
  EXPECT_THAT(sheet_pixel(sheet_pixels(contact_sheet(frames, kTwoTiles)), 96, 9),
              ElementsAre(luma, luma, luma));
}

TEST(Sheet, StretchesNormalisedValuesAndPassesOverOnesThatAreNotFinite) {
  const Frames frames = one_grey_row({-2, 0, 3, NAN, std::numeric_limits<float>::infinity()});
  const Tensor sheet = sheet_pixels(contact_sheet(frames, {.tile_size = 5}));
  const auto level = [&](int x) { return sheet_pixel(sheet, 6, 6 + x)[0]; };
  EXPECT_THAT((std::array{level(0), level(1), level(2), level(3), level(4)}),
              ElementsAre(0, 102, 255, 102, 102));
}

TEST(Sheet, GivesEachClipOfABatchARow) {
  const Tensor data = Tensor::empty(DType::UInt8, {3, 4, 1, 1, 1});
  std::iota(data.data_as<std::uint8_t>(), data.data_as<std::uint8_t>() + 12, 100);
  Batch batch{.data = data, .pts = std::vector(12, 0.0), .damaged = std::vector(12, false)};
  batch.index = {0, 1, 2, 3, -1, -1, -1, -1, 0, 1, 2, 3};
  const Tensor sheet = sheet_pixels(contact_sheet(batch, {.columns = 2, .tile_size = 100}));
  ASSERT_THAT(sheet.shape(), ElementsAre(3 * 116 + 6, 2 * 106 + 6, 3));
  const auto tile = [&](int row, int column) {
    return sheet_pixel(sheet, 50 + 116 * row, 50 + 106 * column)[1];
  };
  EXPECT_THAT((std::array{tile(0, 0), tile(0, 1), tile(1, 0), tile(2, 0), tile(2, 1)}),
              ElementsAre(101, 103, 30, 109, 111));
  batch.pts.pop_back();
  EXPECT_THROW((void)contact_sheet(batch), std::invalid_argument);
}

TEST(Sheet, ShrinksByAveraging) {
  const Tensor sheet = sheet_pixels(contact_sheet(one_grey_row({0, 0.4, 1, 1}), {.tile_size = 2}));
  EXPECT_THAT(sheet_pixel(sheet, 6, 6), ElementsAre(51, 51, 51));
}

TEST(Sheet, LabelsADamagedFrameInRed) {
  const auto ink_of_the_first_zero = [](bool damaged) {
    return sheet_pixel(sheet_pixels(contact_sheet(one_grey_row({1}, damaged), {.tile_size = 1})), 9,
                       7);
  };
  EXPECT_THAT(ink_of_the_first_zero(false), ElementsAre(235, 235, 235));
  EXPECT_THAT(ink_of_the_first_zero(true), ElementsAre(255, 90, 80));
}

TEST(Sheet, WritesTimesAsAClockDoes) {
  EXPECT_EQ(detail::clock_text(1.5), "0:01.500");
  EXPECT_EQ(detail::clock_text(59.9996), "1:00.000");
  EXPECT_EQ(detail::clock_text(3723.04), "1:02:03.040");
  EXPECT_EQ(detail::clock_text(-0.08), "-0:00.080");
  EXPECT_EQ(detail::clock_text(NAN), "-:--");
}

TEST(Sheet, RefusesWhatItCannotDraw) {
  const Video video(kSheetClip);
  for (const SheetOptions& options : std::vector<SheetOptions>{
           {.count = 0}, {.columns = 0}, {.tile_size = 0}, {.tile_size = 100'000}}) {
    EXPECT_THROW((void)contact_sheet(video, options), std::invalid_argument);
  }
  EXPECT_THROW((void)contact_sheet(video.frames({})), std::invalid_argument);
  Frames frames = one_grey_row({1});
  frames.data = Tensor::empty(DType::UInt8, {1, 5, 5, 5});
  EXPECT_THROW((void)contact_sheet(frames), std::invalid_argument);
}

}  // namespace
}  // namespace surereel
