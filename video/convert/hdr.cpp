#include "convert/hdr.h"

#include "av/ffmpeg.h"

namespace surereel::detail {

bool is_hdr(const Colour& colour) {
  return colour.transfer == AVCOL_TRC_SMPTE2084 || colour.transfer == AVCOL_TRC_ARIB_STD_B67;
}

std::optional<kernels::ToneMap> make_tone_map(const PlanarFormat& format, RowScale scale) {
  if (!is_hdr(format.colour)) return std::nullopt;
  // Every white is shown as SDR's. HDR that names no primaries has those of ITU-R BT.2100.
  const auto to_xyz = [](int primaries) { return rgb_to_xyz(primaries, White::D65); };
  const Matrix3 source =
      to_xyz(format.colour.primaries).value_or(to_xyz(AVCOL_PRI_BT2020).value_or(Matrix3{}));
  const Matrix3 gamut = inverse(to_xyz(AVCOL_PRI_BT709).value_or(Matrix3{})) * source;
  const kernels::Three<Affine> rgb = to_rgb(format);

  kernels::ToneMap map{.hlg = format.colour.transfer == AVCOL_TRC_ARIB_STD_B67};
  for (int c = 0; c < 3; ++c) {
    map.signal[c] = make_mixer(rgb[c], scale);
    map.luminance[c] = static_cast<float>(source[1][c]);
    map.gamut[c] = {static_cast<float>(gamut[c][(c + 1) % 3]),
                    static_cast<float>(gamut[c][(c + 2) % 3])};
  }
  return map;
}

}  // namespace surereel::detail
