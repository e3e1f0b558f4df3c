#include <gtest/gtest.h>

#include "convert/pictures.h"
#include "surereel/error.h"

namespace surereel::pictures {
namespace {

const PictureOptions kPlanes{.pixels = Pixels::Yuv};

Image codes_of(const Tensor& plane) {
  const Shape& shape = plane.shape();
  return make_image({static_cast<int>(shape[0]), static_cast<int>(shape[1])}, [&](int y, int x) {
    const std::int64_t at = y * plane.strides()[0] + x * plane.strides()[1];
    return Pixel{1.0 * (plane.dtype() == DType::UInt8 ? plane.data_as<std::uint8_t>()[at]
                                                      : plane.data_as<std::uint16_t>()[at])};
  });
}

Image codes_of(const AVFrame& frame, int component, Size size) {
  return make_image(size,
                    [&](int y, int x) { return Pixel{1.0 * sample_at(frame, component, y, x)}; });
}

TEST(Yuv, PlanesKeepTheirSizeAndDepthAndAreTurnedUpright) {
  for (const AVPixelFormat format :
       {AV_PIX_FMT_YUV420P, AV_PIX_FMT_NV21, AV_PIX_FMT_YUV420P10BE, AV_PIX_FMT_P010}) {
    const av::FramePtr frame = noise_frame(format, {37, 67});
    for (const av::Orientation orientation :
         {av::Orientation{}, {1, false}, {2, false}, {3, true}}) {
      const std::vector<Tensor> planes = convert(*frame, kPlanes, format_of(*frame, orientation));
      ASSERT_EQ(planes.size(), 3);
      for (int p = 0; p < 3; ++p) {
        const Image expected =
            turned(codes_of(*frame, p, p == 0 ? Size{37, 67} : Size{19, 34}), orientation);
        EXPECT_EQ(codes_of(planes[p]).size, expected.size);
        EXPECT_EQ(codes_of(planes[p]).pixels, expected.pixels) << format;
      }
    }
  }
}

TEST(Yuv, ACropTakesTheChromaFromUnderItsCorner) {
  const av::FramePtr frame = noise_frame(AV_PIX_FMT_YUV422P, {10, 20});
  const auto planes =
      convert(*frame, {.crop = Crop{1, 5, 4, 15}, .pixels = Pixels::Yuv}, format_of(*frame));
  EXPECT_EQ(codes_of(planes[0]).pixels,
            cropped(codes_of(*frame, 0, {10, 20}), {1, 5, 4, 15}).pixels);
  EXPECT_EQ(codes_of(planes[2]).pixels,
            cropped(codes_of(*frame, 2, {10, 10}), {1, 2, 4, 8}).pixels);
}

TEST(Yuv, ALaterPictureIsMadeToMatchTheFirst) {
  const av::PictureFormat first{{8, 12}, {}, AV_PIX_FMT_YUV420P10};
  const av::FramePtr later =
      make_frame(AV_PIX_FMT_YUV444P, {20, 30}, [](int c, int, int) { return 100 + 10 * c; });
  const std::vector<Tensor> planes = convert(*later, kPlanes, first);
  EXPECT_EQ(codes_of(planes[0]).pixels, std::vector(8 * 12, Pixel{400}));
  EXPECT_EQ(codes_of(planes[2]).pixels, std::vector(4 * 6, Pixel{480}));

  const av::FramePtr gray = noise_frame(AV_PIX_FMT_GRAY10, {8, 12});
  EXPECT_EQ(codes_of(convert(*gray, kPlanes, first)[1]).pixels, std::vector(4 * 6, Pixel{512}));
  EXPECT_THROW((void)convert(*noise_frame(AV_PIX_FMT_GBRP, {8, 12}), kPlanes, first),
               UnsupportedError);
}

TEST(Yuv, GrayHasOnePlaneAndRgbHasNone) {
  EXPECT_EQ(detail::output_specs(kPlanes, {{4, 6}, {}, AV_PIX_FMT_GRAY12}),
            (std::vector<detail::TensorSpec>{{DType::UInt16, {4, 6}}}));
  EXPECT_THROW((void)detail::output_specs(kPlanes, {{4, 6}, {}, AV_PIX_FMT_PAL8}),
               std::invalid_argument);
}

TEST(Yuv, BorrowedPlanesAreTheDecodersAndOutliveTheFrame) {
  for (const AVPixelFormat format : {AV_PIX_FMT_YUV420P, AV_PIX_FMT_YUV420P10, AV_PIX_FMT_NV12}) {
    av::FramePtr frame = noise_frame(format, {5, 7});
    const Image cr = codes_of(*frame, 2, {3, 4});
    const std::vector<Tensor> planes = detail::borrow_planes(*frame);
    EXPECT_EQ(planes.at(0).data(), frame->data[0]);
    EXPECT_EQ(av_buffer_get_ref_count(frame->buf[0]), 2);
    frame.reset();
    EXPECT_EQ(codes_of(planes.at(2)).pixels, cr.pixels);
  }
}

TEST(Yuv, BorrowingRefusesWhatNoTensorCanView) {
  for (const AVPixelFormat format : {AV_PIX_FMT_P010, AV_PIX_FMT_RGB24, AV_PIX_FMT_MONOBLACK}) {
    EXPECT_THROW((void)detail::borrow_planes(*blank_frame(format, {4, 4})), UnsupportedError);
  }
}

}  // namespace
}  // namespace surereel::pictures
