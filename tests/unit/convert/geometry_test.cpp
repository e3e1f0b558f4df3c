#include <gtest/gtest.h>

#include "convert/pictures.h"

namespace surereel::pictures {
namespace {

constexpr std::array<av::Orientation, 8> kOrientations{
    {{0, false}, {1, false}, {2, false}, {3, false}, {0, true}, {1, true}, {2, true}, {3, true}}};
constexpr av::Orientation kMirror{0, true};

TEST(Geometry, EveryWidthIsConvertedInBothLayouts) {
  for (int width = 1; width <= 140; ++width) {
    const av::FramePtr frame = noise_frame(AV_PIX_FMT_YUV420P, {3, width});
    for (const Layout layout : {Layout::CHW, Layout::HWC}) {
      EXPECT_LT(levels_off(converted(*frame, {.layout = layout}), exact_rgb(*frame)), 0.55)
          << width;
    }
  }
}

TEST(Geometry, TurnsCropsAndFlipsMoveTheVeryPixels) {
  for (const AVPixelFormat format : {AV_PIX_FMT_YUV420P, AV_PIX_FMT_YUV422P, AV_PIX_FMT_YUV411P,
                                     AV_PIX_FMT_YUV410P, AV_PIX_FMT_YUV420P10}) {
    const av::FramePtr frame = noise_frame(format, {42, 71});
    const Image stored = converted(*frame);
    for (const av::Orientation orientation : kOrientations) {
      SCOPED_TRACE(testing::Message()
                   << format << " " << orientation.quarter_turns << " " << orientation.mirrored);
      const Image upright = turned(stored, orientation);
      EXPECT_EQ(levels_off(converted(*frame, {}, orientation), upright), 0);
      EXPECT_EQ(levels_off(converted(*frame, {.rotate = false}, orientation), stored), 0);
      for (const Crop crop : {Crop{1, 3, 36, 37}, Crop{6, 2, 35, 40}, Crop{41, 41, 1, 1}}) {
        const PictureOptions options{.crop = crop, .flip = true, .layout = Layout::HWC};
        EXPECT_EQ(levels_off(converted(*frame, options, orientation),
                             turned(cropped(upright, crop), kMirror)),
                  0);
      }
    }
  }
}

TEST(Geometry, ResizingMatchesTheModelForEveryFormatAndFilter) {
  for (const AVPixelFormat format :
       {AV_PIX_FMT_YUV420P, AV_PIX_FMT_YUV422P, AV_PIX_FMT_YUV444P, AV_PIX_FMT_NV12,
        AV_PIX_FMT_YUV410P, AV_PIX_FMT_GRAY8, AV_PIX_FMT_GRAY12, AV_PIX_FMT_YUV420P10,
        AV_PIX_FMT_YUV444P12, AV_PIX_FMT_YUV420P16, AV_PIX_FMT_GBRP}) {
    const av::FramePtr frame = noise_frame(format, {45, 77});
    frame->color_range = AVCOL_RANGE_MPEG;
    const Image exact = exact_rgb(*frame);
    for (const Interpolation filter : {Interpolation::Bilinear, Interpolation::Bicubic}) {
      for (const Size size : {Size{1, 1}, Size{7, 9}, Size{33, 50}, Size{45, 20}, Size{50, 90}}) {
        const PictureOptions options{
            .size = size, .interpolation = filter, .dtype = DType::Float32};
        EXPECT_LT(levels_off(converted(*frame, options), resized(exact, size, filter)), 0.16)
            << av_get_pix_fmt_name(format) << " to " << size.width << "x" << size.height;
      }
    }
  }
}

TEST(Geometry, AFlatPictureStaysFlatAtAnyScale) {
  const av::FramePtr frame = make_frame(AV_PIX_FMT_YUV420P, {1100, 34}, [](int c, int, int) {
    return std::array{181, 97, 150}[c];
  });
  const Pixel colour =
      converted(*frame, {.crop = Crop{0, 0, 1, 1}, .dtype = DType::Float32}).at(0, 0);
  for (const int height : {1, 2, 40, 69, 300, 1101}) {
    const Image out = converted(*frame, {.size = Size{height, 3}, .dtype = DType::Float32});
    EXPECT_LT(levels_off(out, make_image({height, 3}, [&](int, int) { return colour; })), 0.3)
        << height;
  }
}

TEST(Geometry, StepsRunInTheDocumentedOrder) {
  const av::FramePtr frame = noise_frame(AV_PIX_FMT_YUV420P, {61, 80});
  const PictureOptions options{.crop = Crop{3, 5, 55, 50},
                               .size = Size{40, 31},
                               .interpolation = Interpolation::Bicubic,
                               .center_crop = Size{35, 20},
                               .flip = true};
  for (const av::Orientation orientation : kOrientations) {
    const Image window = cropped(turned(exact_rgb(*frame), orientation), *options.crop);
    // Margins of 2.5 and 5.5 round to the even side.
    const Image middle = cropped(resized(window, {40, 31}, Interpolation::Bicubic), {2, 6, 35, 20});
    EXPECT_LT(levels_off(converted(*frame, options, orientation), turned(middle, kMirror)), 0.7);
  }
}

TEST(Geometry, CenterCropKeepsThePixelsOfTheWholeResize) {
  const av::FramePtr frame = noise_frame(AV_PIX_FMT_YUV420P, {75, 131});
  PictureOptions options{.size = Size{30, 52}, .dtype = DType::Float32};
  const Image whole = converted(*frame, options);
  options.center_crop = Size{18, 14};
  EXPECT_EQ(levels_off(converted(*frame, options), cropped(whole, {6, 19, 18, 14})), 0);
}

TEST(Geometry, ResizingPutsChromaWhereTheStreamSitesIt) {
  // Cb rises by 8 a sample in both directions, so a quarter of a sample is 2 levels of it.
  const av::FramePtr frame = make_frame(AV_PIX_FMT_YUV420P, {16, 16}, [](int c, int y, int x) {
    return c == 1 ? 72 + 8 * (x + y) : 128;
  });
  frame->color_range = AVCOL_RANGE_JPEG;
  const auto cb_at = [&](AVChromaLocation place) {
    frame->chroma_location = place;
    return (255 * converted(*frame, {.size = 4, .dtype = DType::Float32}).at(1, 2)[2] - 128) /
           1.772;
  };
  EXPECT_NEAR(cb_at(AVCHROMA_LOC_CENTER), 0, 0.1);
  EXPECT_NEAR(cb_at(AVCHROMA_LOC_LEFT), 2, 0.1);
  EXPECT_NEAR(cb_at(AVCHROMA_LOC_TOPLEFT), 4, 0.1);
  EXPECT_NEAR(cb_at(AVCHROMA_LOC_BOTTOM), -2, 0.1);
}

TEST(Geometry, APictureOfAnotherSizeIsScaledToTheFirst) {
  const av::PictureFormat first{{20, 30}, {1, false}, AV_PIX_FMT_YUV420P};
  for (const Size size : {Size{1, 1}, Size{11, 17}, Size{40, 90}}) {
    const av::FramePtr later = noise_frame(AV_PIX_FMT_YUV444P10, size);
    const Image scaled =
        turned(resized(exact_rgb(*later), first.size, Interpolation::Bilinear), first.orientation);
    EXPECT_LT(levels_off(as_image(convert(*later, {}, first)[0], Layout::CHW), scaled), 0.6);
    // The crop's border is left out, since the filter stops there.
    const Image part =
        as_image(convert(*later, {.crop = Crop{3, 2, 21, 15}}, first)[0], Layout::CHW);
    EXPECT_LT(levels_off(cropped(part, {2, 2, 17, 11}), cropped(scaled, {5, 4, 17, 11})), 0.6);
  }
}

}  // namespace
}  // namespace surereel::pictures
