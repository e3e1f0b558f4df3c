#include <gtest/gtest.h>

#include <algorithm>
#include <cstring>
#include <string_view>

#include "convert/pictures.h"
#include "convert/pixel_format.h"
#include "surereel/error.h"

namespace surereel::pictures {
namespace {

constexpr std::array<Size, 6> kAwkwardSizes{{{1, 1}, {2, 1}, {1, 7}, {3, 13}, {5, 42}, {6, 67}}};

std::vector<AVPixelFormat> software_formats() {
  std::vector<AVPixelFormat> all;
  for (const AVPixFmtDescriptor* d = nullptr; (d = av_pix_fmt_desc_next(d)) != nullptr;) {
    if ((d->flags & AV_PIX_FMT_FLAG_HWACCEL) == 0) all.push_back(av_pix_fmt_desc_get_id(d));
  }
  return all;
}

/// One colour, as swscale writes it in `format`. Only a corner of a large picture is used, which
/// keeps clear of swscale's faults at the edges.
av::FramePtr flat_frame(AVPixelFormat format, const std::array<int, 3>& rgb) {
  const av::FramePtr source =
      make_frame(AV_PIX_FMT_RGB24, {16, 128}, [&](int c, int, int) { return rgb[c]; });
  av::FramePtr frame = blank_frame(format, {16, 128});
  const av::ScalerPtr scaler(sws_getContext(128, 16, AV_PIX_FMT_RGB24, 128, 16, format,
                                            SWS_BILINEAR | SWS_ACCURATE_RND, nullptr, nullptr,
                                            nullptr));
  EXPECT_EQ(
      sws_scale(scaler.get(), source->data, source->linesize, 0, 16, frame->data, frame->linesize),
      16);
  return frame;
}

TEST(Formats, EveryOneThatSwscaleWritesKeepsItsColourToTheEdges) {
  av_log_set_level(AV_LOG_ERROR);
  int tried = 0;
  for (const AVPixelFormat format : software_formats()) {
    const AVPixFmtDescriptor& descriptor = detail::describe(format);
    const bool readable =
        detail::has_plain_samples(descriptor) || sws_isSupportedInput(format) != 0;
    if (sws_isSupportedOutput(format) == 0 || !readable) continue;
    // FFmpeg 4.4 would paint the test's own picture four times too dark.
    if (std::string_view(descriptor.name) == "x2rgb10le" && swscale_version() >> 16U < 6) continue;
    // swscale would write it in limited range.
    if (detail::has_floats(descriptor) && descriptor.nb_components < 3) continue;
    const int depth =
        std::min(descriptor.comp[0].depth, descriptor.comp[descriptor.nb_components - 1].depth);
    // Shallow formats are dithered, unless each channel is fully on or off.
    const std::array<int, 3> rgb =
        descriptor.nb_components < 3
            ? depth < 8 ? std::array{255, 255, 255} : std::array{180, 180, 180}
        : depth < 8 ? std::array{255, 255, 0}
                    : std::array{200, 120, 60};
    const av::FramePtr frame = flat_frame(format, rgb);
    for (const Size size : kAwkwardSizes) {
      frame->height = size.height;
      frame->width = size.width;
      const Image expected = make_image(size, [&](int, int) {
        return Pixel{rgb[0] / 255.0, rgb[1] / 255.0, rgb[2] / 255.0};
      });
      EXPECT_LE(levels_off(converted(*frame), expected), depth < 8 ? 16 : 3)
          << descriptor.name << " " << size.width << "x" << size.height;
    }
    ++tried;
  }
  EXPECT_GT(tried, 140);
}

TEST(Formats, EveryOneWithPlainSamplesIsReadExactly) {
  for (const AVPixelFormat format : software_formats()) {
    const AVPixFmtDescriptor& descriptor = detail::describe(format);
    if (!detail::has_plain_samples(descriptor) || format == AV_PIX_FMT_PAL8 ||
        format == AV_PIX_FMT_UYYVYY411) {
      continue;
    }
    for (const Size size : kAwkwardSizes) {
      const av::FramePtr frame = noise_frame(format, size);
      frame->color_range = AVCOL_RANGE_JPEG;
      EXPECT_LT(levels_off(converted(*frame), exact_rgb(*frame)), 0.55) << descriptor.name;
    }
  }
}

TEST(Formats, EveryOneIsConvertedOrRefusedCleanly) {
  for (const AVPixelFormat format : software_formats()) {
    const AVPixFmtDescriptor& descriptor = detail::describe(format);
    const bool readable = detail::has_plain_samples(descriptor) || detail::has_floats(descriptor) ||
                          sws_isSupportedInput(format) != 0;
    for (const Size size : kAwkwardSizes) {
      const av::FramePtr frame = blank_frame(format, size);
      if (readable) {
        EXPECT_EQ(converted(*frame, {.size = Size{3, 4}}).size, (Size{3, 4})) << format;
      } else {
        EXPECT_THROW((void)converted(*frame), UnsupportedError) << format;
      }
    }
  }
}

TEST(Formats, FloatGreyLosesItsAlpha) {
  const AVPixelFormat format = av_get_pix_fmt("yaf32le");
  if (format == AV_PIX_FMT_NONE) GTEST_SKIP() << "the format came with FFmpeg 8";
  const av::FramePtr frame = blank_frame(format, {1, 2});
  const std::array<float, 4> row{0.2F, 1, 0.6F, 0};
  std::memcpy(frame->data[0], row.data(), sizeof row);
  const av::FramePtr opaque = blank_frame(AV_PIX_FMT_GRAYF32LE, {1, 2});
  const std::array<float, 2> greys{row[0], row[2]};
  std::memcpy(opaque->data[0], greys.data(), sizeof greys);
  EXPECT_EQ(converted(*frame).pixels, converted(*opaque).pixels);
  EXPECT_EQ(converted(*frame).pixels[0][0], 0.2);
}

TEST(Formats, APaletteIsLookedUp) {
  const av::FramePtr frame =
      make_frame(AV_PIX_FMT_PAL8, {1, 2}, [](int, int, int x) { return 7 * x; });
  const std::uint32_t argb = 0x80336699;
  std::memcpy(frame->data[1] + 7 * sizeof(argb), &argb, sizeof(argb));
  EXPECT_EQ(converted(*frame).pixels, (std::vector<Pixel>{{0, 0, 0}, {0.2, 0.4, 0.6}}));
}

TEST(Formats, Packed411HasItsLumaInPairs) {
  const av::FramePtr frame = blank_frame(AV_PIX_FMT_UYYVYY411, {1, 8});
  frame->color_range = AVCOL_RANGE_JPEG;
  const std::array<std::uint8_t, 12> row{128, 0, 1, 128, 2, 3, 128, 4, 5, 128, 6, 7};
  std::ranges::copy(row, frame->data[0]);
  const auto ramp = [](int, int x) { return Pixel{x / 255.0, x / 255.0, x / 255.0}; };
  EXPECT_EQ(levels_off(converted(*frame), make_image({1, 8}, ramp)), 0);
}

TEST(Formats, BayerIsInterpolated) {
  const av::FramePtr frame = blank_frame(AV_PIX_FMT_BAYER_RGGB8, {6, 10});
  for (int y = 0; y < 6; ++y) {
    for (int x = 0; x < 10; ++x)
      frame->data[0][y * frame->linesize[0] + x] = 51 * (1 + y % 2 + x % 2);
  }
  const auto flat = [](int, int) { return Pixel{0.2, 0.4, 0.6}; };
  EXPECT_LT(levels_off(converted(*frame), make_image({6, 10}, flat)), 1.01);
}

TEST(Formats, RowsMayRunUpwards) {
  const av::FramePtr frame = noise_frame(AV_PIX_FMT_YUV444P, {21, 40});
  for (int p = 0; p < 3; ++p) {
    frame->data[p] += 20 * frame->linesize[p];
    frame->linesize[p] = -frame->linesize[p];
  }
  EXPECT_LT(levels_off(converted(*frame), exact_rgb(*frame)), 0.55);
  EXPECT_LT(levels_off(converted(*frame, {.size = Size{9, 9}}),
                       resized(exact_rgb(*frame), {9, 9}, Interpolation::Bilinear)),
            0.7);
}

TEST(Formats, APictureOnAnotherDeviceIsUnsupported) {
  const av::FramePtr frame = noise_frame(AV_PIX_FMT_YUV420P, {2, 2});
  frame->format = AV_PIX_FMT_VAAPI;
  EXPECT_THROW((void)converted(*frame), UnsupportedError);
}

}  // namespace
}  // namespace surereel::pictures
