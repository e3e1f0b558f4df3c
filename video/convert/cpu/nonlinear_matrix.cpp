// The equations are those of ITU-T H.273, clause 8.3. These matrices are rare, so one plain loop
// serves every CPU.

#include "convert/cpu/nonlinear_matrix.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "av/ffmpeg.h"
#include "base/once.h"
#include "convert/colour.h"
#include "convert/primaries.h"
#include "convert/transfer.h"

namespace surereel::detail {
namespace {

/// A transfer function as two tables. Light is tabulated by its fourth root, in which it is smooth.
class TransferTables {
 public:
  template <class Transfer>
  static TransferTables of() {
    TransferTables tables;
    for (int i = 0; i <= kSteps; ++i) {
      tables.light_[i] = Transfer::to_light(1.0 * i / kSteps);
      tables.signal_[i] = Transfer::to_signal(std::pow(1.0 * i / kSteps, 4));
    }
    return tables;
  }

  [[nodiscard]] double to_light(double signal) const { return look_up(light_, signal); }
  [[nodiscard]] double to_signal(double light) const {
    return look_up(signal_, std::sqrt(std::sqrt(std::max(light, 0.0))));
  }

 private:
  static constexpr int kSteps = 4096;
  using Table = std::array<double, kSteps + 2>;

  static double look_up(const Table& table, double argument) {
    const double place = std::clamp(argument, 0.0, 1.0) * kSteps;
    const auto below = static_cast<std::size_t>(place);
    return table[below] + (place - static_cast<double>(below)) * (table[below + 1] - table[below]);
  }

  Table light_{};
  Table signal_{};
};

const TransferTables& tables_for(const Colour& colour) {
  switch (colour.transfer) {
    case AVCOL_TRC_SMPTE2084:
      return once<TransferTables::of<transfer::Pq>>();
    case AVCOL_TRC_ARIB_STD_B67:
      return once<TransferTables::of<transfer::Hlg>>();
    case AVCOL_TRC_UNSPECIFIED:
    case AVCOL_TRC_BT709:
    case AVCOL_TRC_SMPTE170M:
    case AVCOL_TRC_BT2020_10:
    case AVCOL_TRC_BT2020_12:
      if (colour.matrix != AVCOL_SPC_ICTCP) return once<TransferTables::of<transfer::Bt709>>();
      [[fallthrough]];
    default:
      refuse_matrix(colour, " with this transfer function");
  }
}

auto from_ictcp(const Colour& colour) {
  const auto in_4096ths = [](Matrix3 matrix) {
    for (int i = 0; i < 9; ++i) matrix[i / 3][i % 3] /= 4096;
    return matrix;
  };
  constexpr Matrix3 kPq{{{2048, 2048, 0}, {6610, -13613, 7003}, {17933, -17390, -543}}};
  constexpr Matrix3 kHlg{{{2048, 2048, 0}, {3625, -7465, 3840}, {9500, -9212, -288}}};
  constexpr Matrix3 kLms{{{1688, 2146, 262}, {683, 2951, 462}, {99, 309, 3688}}};
  return [&curve = tables_for(colour),
          to_lms = inverse(in_4096ths(colour.transfer == AVCOL_TRC_SMPTE2084 ? kPq : kHlg)),
          to_rgb = inverse(in_4096ths(kLms))](const Triple& ictcp) {
    Triple lms = to_lms * ictcp;
    for (double& cone : lms) cone = curve.to_light(cone);
    Triple rgb = to_rgb * lms;
    for (double& channel : rgb) channel = curve.to_signal(channel);
    return rgb;
  };
}

auto from_constant_luminance(const Colour& colour) {
  const TransferTables& curve = tables_for(colour);
  const Triple shares = luma_shares(colour);
  // Each chroma signal has one scale below zero and another above.
  const auto scales = [&](double share) {
    return std::array{2 * curve.to_signal(1 - share), 2 * (1 - curve.to_signal(share))};
  };
  return [&curve, shares, of_red = scales(shares[0]), of_blue = scales(shares[2])](Triple in) {
    const auto [luma, cb, cr] = in;
    const double red = luma + cr * of_red[cr > 0 ? 1 : 0];
    const double blue = luma + cb * of_blue[cb > 0 ? 1 : 0];
    const double green =
        curve.to_light(luma) - shares[0] * curve.to_light(red) - shares[2] * curve.to_light(blue);
    return Triple{red, curve.to_signal(green / shares[1]), blue};
  };
}

void convert_pixels(const PlanarPicture& picture, const auto& to_rgb, ScratchRows out) {
  const PlanarFormat& format = picture.format;
  const kernels::Three<Affine> signals = to_signals(format);
  const auto [height, width] = format.size;
  for (std::ptrdiff_t y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      Triple signal{};
      for (int p = 0; p < 3; ++p) {
        const std::byte* row = picture.planes[p].row(y >> format.rows_of(p).shift);
        const int column = x >> format.columns_of(p).shift;
        const int code = format.depth > 8 ? reinterpret_cast<const std::uint16_t*>(row)[column]
                                          : static_cast<int>(row[column]);
        signal[p] = code * signals[p].gain[p] + signals[p].bias;
      }
      for (std::ptrdiff_t row = 3 * y; const double channel : to_rgb(signal)) {
        out.row<std::uint16_t>(row++)[x] =
            static_cast<std::uint16_t>(std::lrint(std::clamp(channel, 0.0, 1.0) * UINT16_MAX));
      }
    }
  }
}

}  // namespace

bool has_nonlinear_matrix(const PlanarFormat& format) {
  const int matrix = format.colour.matrix;
  return matrix == AVCOL_SPC_ICTCP || matrix == AVCOL_SPC_BT2020_CL ||
         matrix == AVCOL_SPC_CHROMA_DERIVED_CL;
}

PlanarPicture undo_nonlinear_matrix(const PlanarPicture& picture, Scratch& scratch) {
  const Size size = picture.format.size;
  Colour colour = picture.format.colour;
  const ScratchRows out =
      scratch.rows(std::size_t{3} * size.height, sizeof(std::uint16_t) * size.width);
  if (colour.matrix == AVCOL_SPC_ICTCP) {
    convert_pixels(picture, from_ictcp(colour), out);
  } else {
    convert_pixels(picture, from_constant_luminance(colour), out);
  }
  colour.model = Colour::Model::Rgb;
  colour.full_range = true;
  const auto plane = [&](int c) { return Plane{out.row(c), 3 * out.stride}; };
  return {{.size = size, .depth = 16, .colour = colour}, {plane(0), plane(1), plane(2)}};
}

}  // namespace surereel::detail
