#include "convert/colour.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "av/picture_notes.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

using kernels::Three;

constexpr Triple shares_of(double red, double blue) { return {red, 1 - red - blue, blue}; }

/// For each of R', G' and B', the weights of the two chroma signals.
Three<std::array<double, 2>> chroma_weights(const Colour& colour) {
  if (colour.matrix == AVCOL_SPC_YCGCO) return {{{-1, 1}, {1, 0}, {-1, -1}}};
  const auto [red, green, blue] = luma_shares(colour);
  const double red_cr = 2 * (1 - red);
  const double blue_cb = 2 * (1 - blue);
  return {{{0, red_cr}, {-blue_cb * blue / green, -red_cr * red / green}, {blue_cb, 0}}};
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

void refuse_matrix(const Colour& colour, std::string_view condition) {
  const std::string what =
      colour.matrix == av::kDolbyVisionMatrix
          ? "it is Dolby Vision with no standard base layer (as profile 5 is), whose colours"
          : fmt::format("its colours have matrix {} of ITU-T H.273, which{}", colour.matrix,
                        condition);
  throw UnsupportedError("", what + " cannot be converted; pixels=\"yuv\" gives its codes");
}

Triple luma_shares(const Colour& colour) {
  switch (colour.matrix) {
    case AVCOL_SPC_BT709:
      return shares_of(0.2126, 0.0722);
    case AVCOL_SPC_FCC:
      return shares_of(0.30, 0.11);
    case AVCOL_SPC_SMPTE240M:
      return shares_of(0.212, 0.087);
    case AVCOL_SPC_BT2020_NCL:
    case AVCOL_SPC_BT2020_CL:
      return shares_of(0.2627, 0.0593);
    case AVCOL_SPC_CHROMA_DERIVED_NCL:
    case AVCOL_SPC_CHROMA_DERIVED_CL:
      if (const auto matrix = rgb_to_xyz(colour.primaries, White::Own)) return (*matrix)[1];
      refuse_matrix(colour, " without its primaries");
    default:
      if (colour.matrix >= AVCOL_SPC_SMPTE2085) refuse_matrix(colour);
      return kBt601;
  }
}

Three<Affine> to_signals(const PlanarFormat& format) {
  // ITU-T H.273 mixes YCgCo from R, G and B after they have been scaled as luma is.
  const double gain = 1 / span_of(format, format.colour.matrix == AVCOL_SPC_YCGCO ? 219 : 224);
  const double bias = -gain * (1 << (format.depth - 1));
  return {luma_of(format), {{0, gain, 0}, bias}, {{0, 0, gain}, bias}};
}

Three<Affine> to_rgb(const PlanarFormat& format) {
  const Affine luma = luma_of(format);
  Three<Affine> rgb{luma, luma, luma};
  if (format.colour.model == Colour::Model::Rgb) {
    for (int c = 1; c < 3; ++c) std::swap(rgb[c].gain[0], rgb[c].gain[c]);
  } else if (format.colour.model == Colour::Model::Yuv) {
    const auto weights = chroma_weights(format.colour);
    const Three<Affine> signals = to_signals(format);
    for (int c = 0; c < 3; ++c) {
      for (int chroma = 1; chroma < 3; ++chroma) {
        rgb[c].gain[chroma] = weights[c][chroma - 1] * signals[chroma].gain[chroma];
        rgb[c].bias += weights[c][chroma - 1] * signals[chroma].bias;
      }
    }
  }
  return rgb;
}

Affine to_gray(const PlanarFormat& format) {
  const Affine luma = luma_of(format);
  // The first plane of a matrix that cannot be converted is not luma.
  if (format.colour.model == Colour::Model::Yuv) std::ignore = luma_shares(format.colour);
  if (format.colour.model != Colour::Model::Rgb) return luma;
  const double unit = luma.gain[0];
  return {{kBt601[0] * unit, kBt601[1] * unit, kBt601[2] * unit}, luma.bias};
}

std::optional<kernels::Rgb8Matrix> rgb8_matrix(const PlanarFormat& format, bool blue_first) {
  // Both shifts count, since a quarter turn swaps them.
  if (format.colour.model != Colour::Model::Yuv || format.colour.matrix == AVCOL_SPC_YCGCO ||
      format.chroma_rows.shift > 1 || format.chroma_columns.shift > 1) {
    return std::nullopt;
  }
  const auto fixed = [](double value, int bits) {
    return static_cast<std::int16_t>(std::lround(value * 255 * (1 << bits)));
  };
  const Affine luma = luma_of(format);
  const auto [red, green, blue] = to_rgb(format);
  const int unit = 1 << (format.depth - 8);
  // A matrix that is derived from unusual primaries may not fit in 16 bits.
  for (const double gain : {red.gain[2], green.gain[1], green.gain[2], blue.gain[1]}) {
    if (std::abs(gain) * unit * 255 > 2.2) return std::nullopt;
  }
  kernels::Rgb8Matrix matrix{static_cast<std::uint16_t>(fixed(luma.gain[0] * unit, 14)),
                             fixed(luma.bias + 0.5 / 255, 6),
                             fixed(red.gain[2] * unit, 13),
                             fixed(green.gain[1] * unit, 13),
                             fixed(green.gain[2] * unit, 13),
                             fixed(blue.gain[1] * unit, 13),
                             format.depth};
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
