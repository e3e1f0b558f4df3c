#include <gtest/gtest.h>

#include "convert/pictures.h"

namespace surereel::pictures {
namespace {

struct Standard {
  AVColorSpace tag;
  double red;
  double blue;
};
constexpr std::array<Standard, 6> kStandards{{{AVCOL_SPC_UNSPECIFIED, 0.299, 0.114},
                                              {AVCOL_SPC_BT470BG, 0.299, 0.114},
                                              {AVCOL_SPC_BT709, 0.2126, 0.0722},
                                              {AVCOL_SPC_BT2020_NCL, 0.2627, 0.0593},
                                              {AVCOL_SPC_SMPTE240M, 0.212, 0.087},
                                              {AVCOL_SPC_FCC, 0.30, 0.11}}};

TEST(Colour, FollowsTheMatrixAndRangeAtEveryDepth) {
  for (const AVPixelFormat format : {AV_PIX_FMT_YUV420P, AV_PIX_FMT_YUV444P, AV_PIX_FMT_YUV422P10,
                                     AV_PIX_FMT_YUV420P12, AV_PIX_FMT_YUV444P16}) {
    const av::FramePtr frame = noise_frame(format, {18, 131});
    for (const Standard& standard : kStandards) {
      for (const AVColorRange range : {AVCOL_RANGE_MPEG, AVCOL_RANGE_JPEG}) {
        SCOPED_TRACE(testing::Message() << format << " " << standard.tag << " " << range);
        frame->colorspace = standard.tag;
        frame->color_range = range;
        const Image exact = exact_rgb(*frame, standard.red, standard.blue);
        EXPECT_LT(levels_off(converted(*frame), exact), 0.55);
        EXPECT_LT(levels_off(converted(*frame, {.dtype = DType::Float32}), exact), 0.0002);
      }
    }
  }
}

TEST(Colour, EveryDtypeRoundsToItsNearestValueInBothLayouts) {
  const av::FramePtr frame = noise_frame(AV_PIX_FMT_YUV420P10, {9, 75});
  const Image exact = exact_rgb(*frame);
  // Bytes are worked out in fixed point, and may be a twentieth of a level further off.
  for (const auto& [dtype, step] :
       {std::pair{DType::UInt8, 1.1 / 255}, std::pair{DType::UInt16, 1.0 / 65535},
        std::pair{DType::Float16, 1.0 / 2048}, std::pair{DType::BFloat16, 1.0 / 256}}) {
    for (const Layout layout : {Layout::CHW, Layout::HWC}) {
      EXPECT_LT(levels_off(converted(*frame, {.dtype = dtype, .layout = layout}), exact),
                255 * step / 2 + 0.0002)
          << name_of(dtype);
    }
  }
}

TEST(Colour, SixteenBitGrayAndRgbComeBackUnchanged) {
  for (const AVPixelFormat format :
       {AV_PIX_FMT_GRAY16LE, AV_PIX_FMT_GRAY16BE, AV_PIX_FMT_RGB48BE}) {
    const av::FramePtr frame =
        make_frame(format, {256, 256}, [](int c, int y, int x) { return y * 256 + x + c; });
    frame->color_range = AVCOL_RANGE_JPEG;
    EXPECT_EQ(levels_off(converted(*frame, {.dtype = DType::UInt16}), exact_rgb(*frame)), 0);
  }
}

TEST(Colour, JpegFormatsAndUntaggedGrayAreFullRange) {
  for (const AVPixelFormat format : {AV_PIX_FMT_YUVJ420P, AV_PIX_FMT_GRAY8}) {
    const av::FramePtr frame = noise_frame(format, {6, 40});
    const Image untagged = converted(*frame);
    frame->color_range = AVCOL_RANGE_JPEG;
    EXPECT_LT(levels_off(untagged, exact_rgb(*frame)), 0.55);
  }
  const av::FramePtr limited = noise_frame(AV_PIX_FMT_GRAY10, {6, 40});
  limited->color_range = AVCOL_RANGE_MPEG;
  EXPECT_LT(levels_off(converted(*limited), exact_rgb(*limited)), 0.55);
}

TEST(Colour, YCgCoHasItsOwnMatrix) {
  const av::FramePtr frame = make_frame(AV_PIX_FMT_YUV444P, {1, 1}, [](int c, int, int) {
    return std::array{100, 138, 158}[c];
  });
  frame->colorspace = AVCOL_SPC_YCGCO;
  frame->color_range = AVCOL_RANGE_JPEG;
  EXPECT_EQ(converted(*frame).at(0, 0), (Pixel{120 / 255.0, 110 / 255.0, 60 / 255.0}));
}

TEST(Colour, BgrIsRgbBackwards) {
  const av::FramePtr frame = noise_frame(AV_PIX_FMT_YUV420P, {7, 99});
  for (PictureOptions options : {PictureOptions{}, {.layout = Layout::HWC}, {.size = 5}}) {
    Image rgb = converted(*frame, options);
    for (Pixel& pixel : rgb.pixels) std::swap(pixel[0], pixel[2]);
    options.pixels = Pixels::Bgr;
    EXPECT_EQ(levels_off(converted(*frame, options), rgb), 0);
  }
}

TEST(Colour, GrayIsLuma) {
  for (const AVPixelFormat format : {AV_PIX_FMT_YUV420P, AV_PIX_FMT_BGRA}) {
    const av::FramePtr frame = noise_frame(format, {7, 99});
    Image luma = exact_rgb(*frame);
    for (Pixel& p : luma.pixels) p.fill(0.299 * p[0] + 0.587 * p[1] + 0.114 * p[2]);
    for (const Layout layout : {Layout::CHW, Layout::HWC}) {
      EXPECT_LT(levels_off(converted(*frame, {.pixels = Pixels::Gray, .layout = layout}), luma),
                0.51);
    }
    EXPECT_LT(levels_off(converted(*frame, {.size = Size{4, 33}, .pixels = Pixels::Gray}),
                         resized(luma, {4, 33}, Interpolation::Bilinear)),
              0.6);
  }
}

TEST(Colour, NormalisesEachOutputChannel) {
  const av::FramePtr frame = noise_frame(AV_PIX_FMT_YUV420P, {8, 50});
  PictureOptions options{.size = 6, .pixels = Pixels::Bgr, .dtype = DType::Float32};
  const Image plain = converted(*frame, options);
  options.mean = {0.485F, 0.456F, 0.406F};
  options.std = {0.229F, -0.5F, 2};
  Image undone = converted(*frame, options);
  for (Pixel& pixel : undone.pixels) {
    for (int c = 0; c < 3; ++c) pixel[c] = pixel[c] * options.std[c] + options.mean[c];
  }
  EXPECT_LT(levels_off(undone, plain), 0.0005);
}

TEST(Colour, OneConverterFollowsTagsThatChange) {
  const av::FramePtr frame = noise_frame(AV_PIX_FMT_YUV420P, {4, 40});
  detail::Converter converter({}, format_of(*frame));
  const Tensor out = Tensor::empty(DType::UInt8, {3, 4, 40});
  for (const Standard& standard : kStandards) {
    frame->colorspace = standard.tag;
    converter.convert(*frame, std::array{out.data_as<std::byte>()});
    EXPECT_LT(
        levels_off(as_image(out, Layout::CHW), exact_rgb(*frame, standard.red, standard.blue)),
        0.55);
  }
}

}  // namespace
}  // namespace surereel::pictures
