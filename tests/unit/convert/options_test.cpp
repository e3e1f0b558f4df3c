#include <gmock/gmock.h>

#include <climits>
#include <cmath>
#include <stdexcept>

#include "convert/pictures.h"

namespace surereel::pictures {
namespace {

const av::PictureFormat kWide{{1080, 1920}, {}, AV_PIX_FMT_YUV420P};

Shape shape_for(const PictureOptions& options, const av::PictureFormat& first = kWide) {
  return detail::output_specs(options, first).at(0).shape;
}

TEST(Options, SizesRoundAsTorchvisionsDo) {
  EXPECT_EQ(shape_for({.size = 256}), (Shape{3, 256, 455}));
  EXPECT_EQ(shape_for({.size = 256, .max_size = 400}), (Shape{3, 225, 400}));
  EXPECT_EQ(shape_for({.size = 256}, {{1080, 1920}, {3, false}}), (Shape{3, 455, 256}));
  EXPECT_EQ(shape_for({.crop = Crop{0, 0, 300, 100}, .size = 50}), (Shape{3, 150, 50}));
  EXPECT_EQ(shape_for({.size = 256, .center_crop = 224, .layout = Layout::HWC}),
            (Shape{224, 224, 3}));
  EXPECT_EQ(shape_for({.pixels = Pixels::Gray}), (Shape{1, 1080, 1920}));
}

TEST(Options, MaxSizeAloneOnlyShrinks) {
  EXPECT_EQ(shape_for({.max_size = 500}), (Shape{3, 281, 500}));
  EXPECT_EQ(shape_for({.max_size = 5000}), (Shape{3, 1080, 1920}));
  EXPECT_EQ(shape_for({.max_size = 1}), (Shape{3, 1, 1}));
}

TEST(Options, ABadOneIsRefusedByName) {
  constexpr DType kFloat = DType::Float32;
  constexpr Pixels kYuv = Pixels::Yuv;
  const std::vector<std::pair<std::string, PictureOptions>> cases{
      {"crop", {.crop = Crop{-1, 0, 5, 5}}},
      {"crop", {.crop = Crop{0, 0, 0, 5}}},
      {"crop", {.crop = Crop{1000, 0, 81, 5}}},
      {"crop", {.crop = Crop{0, INT_MAX, 1, INT_MAX}}},
      {"size", {.size = 0}},
      {"size", {.size = Size{224, -1}}},
      {"size", {.size = Size{INT_MAX, 1}}},
      {"size", {.size = 30000}},
      {"max_size", {.max_size = 0}},
      {"max_size", {.size = 256, .max_size = 100}},
      {"max_size", {.size = Size{5, 5}, .max_size = 100}},
      {"center_crop", {.center_crop = 0}},
      {"center_crop", {.size = 200, .center_crop = 224}},
      {"mean", {.mean = {0.5F}}},
      {"std", {.dtype = DType::UInt16, .std = {0.5F}}},
      {"mean", {.dtype = kFloat, .mean = {0.5F, 0.5F}}},
      {"mean", {.dtype = kFloat, .mean = {NAN}}},
      {"mean", {.pixels = Pixels::Gray, .dtype = kFloat, .mean = {0, 0, 0}}},
      {"std", {.dtype = kFloat, .std = {1, 0, 1}}},
      {"std", {.dtype = kFloat, .std = {INFINITY}}},
      {"borrow", {.borrow = true}},
      {"size", {.size = 8, .pixels = kYuv}},
      {"tone_map", {.pixels = kYuv, .tone_map = true}},
      {"a float dtype", {.pixels = kYuv, .dtype = kFloat}},
      {"dtype", {.pixels = kYuv, .dtype = DType::UInt16}},
      {"flip", {.flip = true, .pixels = kYuv, .borrow = true}},
  };
  for (const auto& bad : cases) {
    EXPECT_THAT([&] { (void)shape_for(bad.second); },
                testing::ThrowsMessage<std::invalid_argument>(testing::StartsWith(bad.first)));
  }
}

}  // namespace
}  // namespace surereel::pictures
