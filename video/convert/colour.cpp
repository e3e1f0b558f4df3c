#include "convert/colour.h"

#include <algorithm>
#include <cmath>

#include "av/ffmpeg.h"

namespace surereel::detail {
namespace {

using kernels::Three;

/// The shares of red and blue in luma.
struct LumaShares {
  int matrix;
  double red;
  double blue;
};

constexpr LumaShares kBt601{AVCOL_SPC_SMPTE170M, 0.299, 0.114};
// Constant luminance is read as its ordinary sibling, as swscale reads it.
constexpr std::array<LumaShares, 5> kOtherMatrices{{{AVCOL_SPC_BT709, 0.2126, 0.0722},
                                                    {AVCOL_SPC_FCC, 0.30, 0.11},
                                                    {AVCOL_SPC_SMPTE240M, 0.212, 0.087},
                                                    {AVCOL_SPC_BT2020_NCL, 0.2627, 0.0593},
                                                    {AVCOL_SPC_BT2020_CL, 0.2627, 0.0593}}};

/// For each of R', G' and B', the weights of the two chroma signals, which span -0.5 to 0.5.
Three<std::array<double, 2>> chroma_weights(int matrix) {
  if (matrix == AVCOL_SPC_YCGCO) return {{{-1, 1}, {1, 0}, {-1, -1}}};
  const auto* found = std::ranges::find(kOtherMatrices, matrix, &LumaShares::matrix);
  const LumaShares shares = found != kOtherMatrices.end() ? *found : kBt601;
  const double green = 1 - shares.red - shares.blue;
  const double red_cr = 2 * (1 - shares.red);
  const double blue_cb = 2 * (1 - shares.blue);
  return {
      {{0, red_cr}, {-blue_cb * shares.blue / green, -red_cr * shares.red / green}, {blue_cb, 0}}};
}

/// A range of codes: full, or so many 8-bit codes wide.
double span_of(const PlanarFormat& format, int limited) {
  return format.colour.full_range ? (1 << format.depth) - 1 : limited << (format.depth - 8);
}

Affine luma_of(const PlanarFormat& format) {
  const double black = format.colour.full_range ? 0 : 16 << (format.depth - 8);
  return {{1 / span_of(format, 219), 0, 0}, -black / span_of(format, 219)};
}

}  // namespace

Three<Affine> to_rgb(const PlanarFormat& format) {
  const Affine luma = luma_of(format);
  Three<Affine> rgb{luma, luma, luma};
  if (format.colour.model == Colour::Model::Rgb) {
    for (int c = 1; c < 3; ++c) std::swap(rgb[c].gain[0], rgb[c].gain[c]);
  } else if (format.colour.model == Colour::Model::Yuv) {
    const auto weights = chroma_weights(format.colour.matrix);
    // ITU-T H.273 mixes YCgCo from R, G and B after they have been scaled as luma is.
    const double span = span_of(format, format.colour.matrix == AVCOL_SPC_YCGCO ? 219 : 224);
    for (int c = 0; c < 3; ++c) {
      for (int chroma = 0; chroma < 2; ++chroma) {
        const double gain = weights[c][chroma] / span;
        rgb[c].gain[1 + chroma] = gain;
        rgb[c].bias -= gain * (1 << (format.depth - 1));
      }
    }
  }
  return rgb;
}

Affine to_gray(const PlanarFormat& format) {
  const Affine luma = luma_of(format);
  if (format.colour.model != Colour::Model::Rgb) return luma;
  const double unit = luma.gain[0];
  return {{kBt601.red * unit, (1 - kBt601.red - kBt601.blue) * unit, kBt601.blue * unit}};
}

std::optional<kernels::Rgb8Matrix> rgb8_matrix(const PlanarFormat& format, bool blue_first) {
  // Both shifts count, since a quarter turn swaps them.
  if (format.depth != 8 || format.colour.model != Colour::Model::Yuv ||
      format.colour.matrix == AVCOL_SPC_YCGCO || format.chroma_rows.shift > 1 ||
      format.chroma_columns.shift > 1) {
    return std::nullopt;
  }
  const auto fixed = [](double value, int bits) {
    return static_cast<std::int16_t>(std::lround(value * 255 * (1 << bits)));
  };
  const Affine luma = luma_of(format);
  const auto [red, green, blue] = to_rgb(format);
  kernels::Rgb8Matrix matrix{static_cast<std::uint16_t>(fixed(luma.gain[0], 14)),
                             fixed(luma.bias + 0.5 / 255, 6),
                             fixed(red.gain[2], 13),
                             fixed(green.gain[1], 13),
                             fixed(green.gain[2], 13),
                             fixed(blue.gain[1], 13)};
  if (blue_first) {
    std::swap(matrix.red_cr, matrix.blue_cb);
    std::swap(matrix.green_cb, matrix.green_cr);
  }
  return matrix;
}

kernels::Mixer make_mixer(const Affine& affine, RowScale scale, double zero, double one) {
  // Adding zero clears the sign of a negative zero, which x86 and Arm would clamp to differently.
  kernels::Mixer mixer{.low = static_cast<float>(std::min(zero, one)) + 0.0F,
                       .high = static_cast<float>(std::max(zero, one)) + 0.0F};
  double bias = affine.bias;
  for (int i = 0; i < 3; ++i) {
    mixer.gain[i] = static_cast<float>(affine.gain[i] * scale.step * (one - zero));
    bias += affine.gain[i] * scale.offset;
  }
  mixer.bias = static_cast<float>(zero + bias * (one - zero));
  return mixer;
}

}  // namespace surereel::detail
