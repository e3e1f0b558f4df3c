#include "convert/cpu/kernels/filter.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "convert/cpu/kernels/kernels.h"

namespace surereel::kernels {
namespace {

double triangle(double distance) { return std::max(0.0, 1 - distance); }

/// Keys' cubic with a = -0.5, which torch uses when it antialiases.
double cubic(double d) {
  if (d < 1) return (1.5 * d - 2.5) * d * d + 1;
  return d < 2 ? ((-0.5 * d + 2.5) * d - 4) * d + 2 : 0;
}

/// Rounds the running total rather than each weight, so that the sum is exact.
void append_run(Filter& filter, int first, std::span<const double> weights, double total) {
  Filter::Run run{first, 0, static_cast<int>(filter.weights.size())};
  const double scale = (1 << kFilterBits) / total;
  double exact = 0;
  int given = 0;
  for (const double weight : weights) {
    exact += weight * scale;
    const int due = static_cast<int>(exact + (exact < 0 ? -0.5 : 0.5));
    if (due == 0 && run.taps == 0) {
      ++run.first;
      continue;
    }
    filter.weights.push_back(static_cast<std::int16_t>(due - given));
    given = due;
    ++run.taps;
  }
  for (; filter.weights.back() == 0; --run.taps) filter.weights.pop_back();
  filter.runs.push_back(run);
}

int output_at(const Stretch& stretch, int place) {
  return stretch.first_kept + (stretch.reversed ? stretch.kept - 1 - place : place);
}

}  // namespace

std::vector<int> nearest_pixels(const Stretch& stretch) {
  // torch works in floats, on the upright picture, and both decide which way a tie goes.
  const float scale =
      static_cast<float>(stretch.window_length) / static_cast<float>(stretch.resized);
  const int first = static_cast<int>(stretch.window_start);
  const int length = std::max(1, static_cast<int>(stretch.window_length));
  std::vector<int> pixels(stretch.kept);
  for (int i = 0; i < stretch.kept; ++i) {
    const int output = output_at(stretch, i);
    const int upright = stretch.backwards ? stretch.resized - 1 - output : output;
    const int offset =
        std::min(static_cast<int>((static_cast<float>(upright) + 0.5F) * scale), length - 1);
    pixels[i] =
        std::min(first + (stretch.backwards ? length - 1 - offset : offset), stretch.pixels - 1);
  }
  return pixels;
}

Filter make_filter(const Stretch& stretch, Interpolation interpolation, Subsampling subsampling) {
  if (interpolation == Interpolation::Nearest) {
    Filter filter{.runs = {}, .weights = {1 << kFilterBits}};
    for (const int pixel : nearest_pixels(stretch)) {
      filter.runs.push_back({pixel >> subsampling.shift, 1, 0});
    }
    return filter;
  }
  const bool bicubic = interpolation == Interpolation::Bicubic;
  const double scale = stretch.window_length / stretch.resized;
  const double spread = std::max(scale, 1.0);
  const double reach = bicubic ? 2 * spread : spread;
  const int lowest = static_cast<int>(stretch.window_start);
  const int highest = std::min(
      stretch.pixels, static_cast<int>(std::ceil(stretch.window_start + stretch.window_length)));

  // A pixel takes the value at the middle of its sample's span. Unless the sample is sited there,
  // the slope between its neighbours carries it there, which blurs less than interpolating does.
  const double distance_to_middle = 0.5 - std::ldexp(0.5, -subsampling.shift);
  const double lean = static_cast<int>(subsampling.siting) * distance_to_middle / 2;
  const int last_sample = subsampling.samples(stretch.pixels) - 1;
  const auto sample_of = [&](int pixel, int step) {
    return std::clamp((pixel >> subsampling.shift) + step, 0, last_sample);
  };

  Filter filter;
  std::vector<double> weights(static_cast<std::size_t>(2 * reach) + 4);
  filter.runs.reserve(stretch.kept);
  filter.weights.reserve(weights.size() * stretch.kept);
  for (int i = 0; i < stretch.kept; ++i) {
    const double center = stretch.window_start + scale * (output_at(stretch, i) + 0.5);
    const int begin = std::max(static_cast<int>(std::floor(center - reach + 0.5)), lowest);
    const int end = std::min(static_cast<int>(std::floor(center + reach + 0.5)), highest);
    const int first = sample_of(begin, -1);
    const auto run = std::span(weights).first(sample_of(end - 1, 1) - first + 1);
    std::ranges::fill(run, 0);
    double total = 0;
    for (int pixel = begin; pixel < end; ++pixel) {
      const double distance = std::abs(pixel + 0.5 - center) / spread;
      const double weight = bicubic ? cubic(distance) : triangle(distance);
      run[sample_of(pixel, -1) - first] -= weight * lean;
      run[sample_of(pixel, 0) - first] += weight;
      run[sample_of(pixel, 1) - first] += weight * lean;
      total += weight;
    }
    append_run(filter, first, run, total);
  }
  return filter;
}

PairedFilter paired(const Filter& filter) {
  PairedFilter result{.origin = std::numeric_limits<int>::max()};
  int end = 0;
  for (const Filter::Run& run : filter.runs) {
    const int run_begin = run.first & ~1;
    const int run_end = (run.first + run.taps + 1) & ~1;
    result.origin = std::min(result.origin, run_begin);
    result.taps = std::max(result.taps, run_end - run_begin);
    end = std::max(end, run_end);
  }
  result.pairs = (end - result.origin) / 2;
  result.first.reserve(filter.runs.size());
  result.weights.resize(filter.runs.size() * result.taps);
  std::int16_t* weights = result.weights.data();
  for (const Filter::Run& run : filter.runs) {
    const int first = std::min(run.first & ~1, end - result.taps);
    result.first.push_back(first - result.origin);
    std::copy_n(&filter.weights[run.offset], run.taps, weights + (run.first - first));
    weights += result.taps;
  }
  return result;
}

}  // namespace surereel::kernels
