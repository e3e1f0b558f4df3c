#include "convert/hdr.h"

#include <algorithm>
#include <cmath>

#include "av/ffmpeg.h"
#include "base/once.h"

namespace surereel::detail {
namespace {

using kernels::Curve;
using kernels::Three;
using kernels::ToneCurves;

// Light is in units of 10,000 cd/m². The peak is fixed: mastering metadata comes only with some
// pictures, so using it would make a frame depend on where decoding began.
constexpr double kPeak = 0.1;
/// ITU-R BT.2408's reference white, which becomes SDR white.
constexpr double kWhite = 0.0203;

// PQ, from ITU-R BT.2100.
constexpr double kM1 = 2610.0 / 16384;
constexpr double kM2 = 2523.0 / 4096 * 128;
constexpr double kC1 = 3424.0 / 4096;
constexpr double kC2 = 2413.0 / 4096 * 32;
constexpr double kC3 = 2392.0 / 4096 * 32;

double pq_to_light(double signal) {
  const double root = std::pow(signal, 1 / kM2);
  return std::pow(std::max(root - kC1, 0.0) / (kC2 - kC3 * root), 1 / kM1);
}

double light_to_pq(double light) {
  const double power = std::pow(light, kM1);
  return std::pow((kC1 + kC2 * power) / (1 + kC3 * power), kM2);
}

/// BT.2100's inverse OETF.
double hlg_to_scene_light(double signal) {
  constexpr double kA = 0.17883277;
  constexpr double kB = 0.28466892;
  constexpr double kC = 0.55991073;
  return signal <= 0.5 ? signal * signal / 3 : (std::exp((signal - kC) / kA) + kB) / 12;
}

/// BT.2100's OOTF, whose gamma is 1.2 on a display of `kPeak`.
double hlg_display_gain(double luminance) { return kPeak * std::pow(luminance, 0.2); }

/// ITU-R BT.2390's EETF, with both black levels at zero, as a factor on `light`.
double compression(double light) {
  const double black = light_to_pq(0);
  const double range = light_to_pq(kPeak) - black;
  const double top = (light_to_pq(kWhite) - black) / range;
  const double knee = 1.5 * top - 0.5;
  const double signal = std::min((light_to_pq(light) - black) / range, 1.0);
  if (signal <= knee) return 1 / kWhite;
  const double t = (signal - knee) / (1 - knee);
  const double spline = ((2 * t - 3) * t * t + 1) * knee + ((t - 2) * t + 1) * t * (1 - knee) +
                        (3 - 2 * t) * t * t * top;
  return pq_to_light(spline * range + black) / light / kWhite;
}

/// The inverse of ITU-R BT.1886, which is how a BT.709 display responds.
double light_to_sdr(double light) { return std::pow(light, 1 / 2.4); }

Curve tabulated(double (*function)(double)) {
  Curve curve{};
  for (int i = 0; i < std::ssize(curve.samples); ++i) {
    curve.samples[i] = static_cast<float>(function(std::min(Curve::argument_of(i), 1.0F)));
  }
  return curve;
}

ToneCurves pq_curves() {
  return {tabulated(pq_to_light), tabulated([](double) { return 1.0; }), tabulated(compression),
          tabulated(light_to_sdr)};
}

ToneCurves hlg_curves() {
  return {tabulated(hlg_to_scene_light), tabulated(hlg_display_gain), tabulated(compression),
          tabulated(light_to_sdr)};
}

/// A set of primaries: their shares of luminance, and the matrix to BT.709's.
struct Gamut {
  int primaries;
  Affine luminance;
  Three<Affine> to_bt709;
};

// HDR that names none of these is taken to be the first.
constexpr std::array<Gamut, 3> kGamuts{{
    {AVCOL_PRI_BT2020,
     {{0.2627, 0.6780, 0.0593}},
     {{{{1.660491, -0.587641, -0.072850}},
       {{-0.124550, 1.132900, -0.008349}},
       {{-0.018151, -0.100579, 1.118730}}}}},
    {AVCOL_PRI_SMPTE432,
     {{0.228975, 0.691739, 0.079287}},
     {{{{1.224940, -0.224940, 0}},
       {{-0.042057, 1.042057, 0}},
       {{-0.019638, -0.078636, 1.098274}}}}},
    {AVCOL_PRI_BT709, {{0.2126, 0.7152, 0.0722}}, {{{{1, 0, 0}}, {{0, 1, 0}}, {{0, 0, 1}}}}},
}};

}  // namespace

bool is_hdr(const Colour& colour) {
  return colour.transfer == AVCOL_TRC_SMPTE2084 || colour.transfer == AVCOL_TRC_ARIB_STD_B67;
}

std::optional<kernels::ToneMap> make_tone_map(const PlanarFormat& format, RowScale scale) {
  const int transfer = format.colour.transfer;
  if (!is_hdr(format.colour)) return std::nullopt;
  const auto* found = std::ranges::find(kGamuts, format.colour.primaries, &Gamut::primaries);
  const Gamut& gamut = found != kGamuts.end() ? *found : kGamuts[0];
  const Three<Affine> rgb = to_rgb(format);

  kernels::ToneMap map;
  for (int c = 0; c < 3; ++c) {
    map.signal[c] = make_mixer(rgb[c], scale);
    map.gamut[c] = make_mixer(gamut.to_bt709[c]);
  }
  map.luminance = make_mixer(gamut.luminance);
  map.curves = transfer == AVCOL_TRC_SMPTE2084 ? &once<pq_curves>() : &once<hlg_curves>();
  return map;
}

}  // namespace surereel::detail
