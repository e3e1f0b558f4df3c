// Seeded mixtures of every option. The planes have no padding, so a sanitiser sees any stray read.
#include <gtest/gtest.h>

#include "convert/cpu/kernels/workspace.h"
#include "convert/pictures.h"

namespace surereel::pictures {
namespace {

av::FramePtr without_padding(const AVFrame& frame) {
  const auto format = static_cast<AVPixelFormat>(frame.format);
  av::FramePtr tight = av::make_frame();
  tight->format = format;
  tight->height = frame.height;
  tight->width = frame.width;
  av_image_fill_linesizes(tight->linesize, format, frame.width);
  for (int p = 0; p < av_pix_fmt_count_planes(format); ++p) {
    const int shift = p == 0 ? 0 : av_pix_fmt_desc_get(format)->log2_chroma_h;
    const int rows = AV_CEIL_RSHIFT(frame.height, shift);
    tight->buf[p] = av::allocated(av_buffer_alloc(rows * tight->linesize[p]));
    tight->data[p] = tight->buf[p]->data;
    av_image_copy_plane(tight->data[p], tight->linesize[p], frame.data[p], frame.linesize[p],
                        tight->linesize[p], rows);
  }
  return tight;
}

Crop crop_within(kernels::Workspace& dice, Size size) {
  const Size kept{dice.number(1, size.height), dice.number(1, size.width)};
  // Half of them touch the far corner, where a read could run off the plane.
  const bool far = dice.number(0, 1) == 1;
  const auto start = [&](int spare) { return far ? spare : dice.number(0, spare); };
  return {start(size.height - kept.height), start(size.width - kept.width), kept.height,
          kept.width};
}

TEST(RandomOptions, MatchTheModel) {
  constexpr std::array kFormats{AV_PIX_FMT_YUV420P, AV_PIX_FMT_YUV422P,   AV_PIX_FMT_YUV410P,
                                AV_PIX_FMT_NV12,    AV_PIX_FMT_YUV420P10, AV_PIX_FMT_YUYV422,
                                AV_PIX_FMT_BGR24,   AV_PIX_FMT_YUV444P12};
  kernels::Workspace dice(testing::GTEST_FLAG(random_seed));
  for (int trial = 0; trial < 300; ++trial) {
    const av::FramePtr frame = without_padding(*noise_frame(
        kFormats.at(trial % kFormats.size()), {dice.number(1, 50), dice.number(1, 150)}));
    const av::Orientation orientation{dice.number(0, 3), dice.number(0, 1) == 1};
    Image expected = turned(exact_rgb(*frame), orientation);

    PictureOptions options{.crop = crop_within(dice, expected.size),
                           .interpolation = static_cast<Interpolation>(dice.number(0, 1)),
                           .flip = dice.number(0, 1) == 1,
                           .dtype = static_cast<DType>(dice.number(0, 4)),
                           .layout = static_cast<Layout>(dice.number(0, 1))};
    expected = cropped(expected, *options.crop);
    if (dice.number(0, 2) > 0) {
      const Size size{dice.number(1, 50), dice.number(1, 70)};
      options.size = size;
      expected = resized(expected, size, options.interpolation);
    }
    ASSERT_LT(
        levels_off(converted(*frame, options, orientation), turned(expected, {0, options.flip})),
        0.8)
        << "trial " << trial;
  }
}

}  // namespace
}  // namespace surereel::pictures
