// The formulas of ITU-R BT.2100 and BT.2390, in cd/m² and in the standards' own form.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "convert/pictures.h"

namespace surereel::pictures {
namespace {

const PictureOptions kMapped{.tone_map = true, .dtype = DType::Float32};

double pq_eotf(double e) {
  const double p = std::pow(e, 1 / 78.84375);
  return 10000 *
         std::pow(std::max(p - 0.8359375, 0.0) / (18.8515625 - 18.6875 * p), 1 / 0.1593017578125);
}

double pq_inverse(double nits) {
  const double y = std::pow(nits / 10000, 0.1593017578125);
  return std::pow((0.8359375 + 18.8515625 * y) / (1 + 18.6875 * y), 78.84375);
}

Pixel hlg_eotf(Pixel e, const Pixel& shares) {
  const double a = 0.17883277;
  for (double& v : e) {
    v = v <= 0.5 ? v * v / 3 : (std::exp((v - 0.5 + a * std::log(4 * a)) / a) + 1 - 4 * a) / 12;
  }
  const double luminance = shares[0] * e[0] + shares[1] * e[1] + shares[2] * e[2];
  for (double& v : e) v *= 1000 * std::pow(luminance, 1.2 - 1);
  return e;
}

double eetf(double nits) {
  const double e1 = std::min(pq_inverse(nits) / pq_inverse(1000), 1.0);
  const double max_lum = pq_inverse(203) / pq_inverse(1000);
  const double ks = 1.5 * max_lum - 0.5;
  const double t = (e1 - ks) / (1 - ks);
  const double p = (2 * t * t * t - 3 * t * t + 1) * ks + (t * t * t - 2 * t * t + t) * (1 - ks) +
                   (-2 * t * t * t + 3 * t * t) * max_lum;
  return pq_eotf((e1 < ks ? e1 : p) * pq_inverse(1000));
}

using Matrix = std::array<Pixel, 3>;

double determinant(const Matrix& m) {
  double sum = 0;
  for (int i = 0; i < 3; ++i) {
    sum +=
        m[0][i] * (m[1][(i + 1) % 3] * m[2][(i + 2) % 3] - m[1][(i + 2) % 3] * m[2][(i + 1) % 3]);
  }
  return sum;
}

/// How much of each of `colours` makes `xyz`, by Cramer's rule.
Pixel amounts(const Matrix& colours, const Pixel& xyz) {
  Pixel result{};
  for (int i = 0; i < 3; ++i) {
    Matrix replaced = colours;
    replaced[i] = xyz;
    result[i] = determinant(replaced) / determinant(colours);
  }
  return result;
}

/// The XYZ of three primaries whose sum is D65 white, from their chromaticities.
Matrix primaries(const std::array<double, 6>& xy) {
  Matrix colours{};
  for (int i = 0; i < 3; ++i)
    colours[i] = {xy[2 * i], xy[2 * i + 1], 1 - xy[2 * i] - xy[2 * i + 1]};
  const Pixel scale = amounts(colours, {0.3127 / 0.3290, 1, 0.3583 / 0.3290});
  for (int i = 0; i < 3; ++i) {
    for (double& v : colours[i]) v *= scale[i];
  }
  return colours;
}

const Matrix kBt709 = primaries({0.64, 0.33, 0.30, 0.60, 0.15, 0.06});
const Matrix kBt2020 = primaries({0.708, 0.292, 0.170, 0.797, 0.131, 0.046});
const Matrix kBt601 = primaries({0.630, 0.340, 0.310, 0.595, 0.155, 0.070});
const Matrix kP3 = primaries({0.680, 0.320, 0.265, 0.690, 0.150, 0.060});

/// Linear SDR light, with white at 1.
Pixel mapped(Pixel signal, bool pq, const Matrix& source) {
  for (double& v : signal) v = std::clamp(v, 0.0, 1.0);
  const Pixel nits = pq ? Pixel{pq_eotf(signal[0]), pq_eotf(signal[1]), pq_eotf(signal[2])}
                        : hlg_eotf(signal, {source[0][1], source[1][1], source[2][1]});
  const double peak = std::max({nits[0], nits[1], nits[2], 1e-9});
  Pixel xyz{};
  for (int i = 0; i < 9; ++i)
    xyz[i % 3] += source[i / 3][i % 3] * nits[i / 3] * eetf(peak) / peak / 203;
  return amounts(kBt709, xyz);
}

av::FramePtr tagged(av::FramePtr frame, AVColorTransferCharacteristic transfer) {
  frame->colorspace = AVCOL_SPC_BT2020_NCL;
  frame->color_primaries = AVCOL_PRI_BT2020;
  frame->color_trc = transfer;
  return frame;
}

TEST(Hdr, ColoursFollowTheStandardsFormulas) {
  struct Case {
    AVColorTransferCharacteristic transfer;
    AVColorPrimaries tag;
    const Matrix& source;
  };
  for (const Case& test : {Case{AVCOL_TRC_SMPTE2084, AVCOL_PRI_BT2020, kBt2020},
                           Case{AVCOL_TRC_ARIB_STD_B67, AVCOL_PRI_BT2020, kBt2020},
                           Case{AVCOL_TRC_SMPTE2084, AVCOL_PRI_SMPTE432, kP3},
                           Case{AVCOL_TRC_ARIB_STD_B67, AVCOL_PRI_SMPTE170M, kBt601},
                           Case{AVCOL_TRC_SMPTE2084, AVCOL_PRI_BT709, kBt709}}) {
    const av::FramePtr frame = tagged(noise_frame(AV_PIX_FMT_YUV420P10, {60, 301}), test.transfer);
    frame->color_primaries = test.tag;
    Image expected = exact_rgb(*frame, 0.2627, 0.0593);
    for (Pixel& pixel : expected.pixels) {
      pixel = mapped(pixel, test.transfer == AVCOL_TRC_SMPTE2084, test.source);
      for (double& v : pixel) v = std::pow(std::max(v, 0.0), 1 / 2.4);
    }
    EXPECT_LT(levels_off(converted(*frame, kMapped), expected), 0.5)
        << test.transfer << " " << test.tag;
    for (const Layout layout : {Layout::CHW, Layout::HWC}) {
      EXPECT_LT(levels_off(converted(*frame, {.layout = layout}), expected), 1);
    }
  }
}

TEST(Hdr, EveryGrayIsWithinHalfALevelAndNoneIsDarkerThanTheLast) {
  for (const auto transfer : {AVCOL_TRC_SMPTE2084, AVCOL_TRC_ARIB_STD_B67}) {
    const auto ramp = [](int c, int, int x) { return c == 0 ? x : 512; };
    const av::FramePtr frame = tagged(make_frame(AV_PIX_FMT_YUV444P10, {1, 1024}, ramp), transfer);
    const Image actual = converted(*frame, kMapped);
    for (int code = 64; code < 1024; ++code) {
      const double signal = (code - 64) / 876.0;
      const double light =
          mapped({signal, signal, signal}, transfer == AVCOL_TRC_SMPTE2084, kBt2020)[1];
      ASSERT_NEAR(255 * actual.at(0, code)[1], 255 * std::pow(light, 1 / 2.4), 0.5) << code;
      ASSERT_GE(actual.at(0, code)[1] + 5e-4, actual.at(0, code - 1)[1]) << code;
    }
    EXPECT_EQ(actual.at(0, 64), (Pixel{0, 0, 0}));
    EXPECT_NEAR(actual.at(0, 940)[0], 1, 1e-4);
  }
}

TEST(Hdr, IsMappedAfterResizingAndInEveryForm) {
  const auto flat = [](int c, int, int) { return std::array{500, 490, 530}[c]; };
  const av::FramePtr frame =
      tagged(make_frame(AV_PIX_FMT_YUV420P10, {20, 20}, flat), AVCOL_TRC_SMPTE2084);
  const Pixel p = converted(*frame, kMapped).at(0, 0);
  EXPECT_NEAR(converted(*frame, {.size = 9, .pixels = Pixels::Bgr, .tone_map = true}).at(4, 4)[0],
              p[2], 0.51 / 255);
  EXPECT_NEAR(converted(*frame, {.pixels = Pixels::Gray, .tone_map = true}).at(4, 4)[0],
              0.2126 * p[0] + 0.7152 * p[1] + 0.0722 * p[2], 0.51 / 255);
}

TEST(Hdr, SdrIsLeftAlone) {
  const av::FramePtr frame = tagged(noise_frame(AV_PIX_FMT_YUV420P, {6, 50}), AVCOL_TRC_BT709);
  EXPECT_EQ(converted(*frame, {.tone_map = true}).pixels, converted(*frame).pixels);
}

}  // namespace
}  // namespace surereel::pictures
