#include "write/write_checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>

#include "av/resampler.h"
#include "base/tensor_spec.h"

namespace surereel::detail {

Tensor pictures_in(const Tensor& pictures, Layout layout, std::optional<std::int64_t> count) {
  // Where time, rows, columns and channels are in each layout of several pictures.
  constexpr std::array<std::array<int, 4>, 3> kAxes{{{0, 2, 3, 1}, {0, 1, 2, 3}, {1, 2, 3, 0}}};
  constexpr std::array kLayoutNames{"CHW", "HWC", "CTHW"};
  const std::size_t axes = pictures.shape().size();
  const bool whole_numbers = pictures.dtype() == DType::UInt8 || pictures.dtype() == DType::UInt16;
  for (const Layout each : {layout, Layout::CHW, Layout::HWC, Layout::CTHW}) {
    if (!whole_numbers || axes < 2 || axes > 4 || (each != layout && !count)) break;
    const std::array<int, 4>& places = kAxes.at(static_cast<std::size_t>(each));
    const auto reordered = [&](Shape values) {
      if (axes == 2) return Shape{1, values[0], values[1], 1};
      if (axes == 3) values.insert(values.begin() + places[0], 1);
      return Shape{values[places[0]], values[places[1]], values[places[2]], values[places[3]]};
    };
    const Shape shape = reordered(pictures.shape());
    if ((shape[3] != 1 && shape[3] != 3) || count.value_or(shape[0]) != shape[0]) continue;
    if (std::min(shape[1], shape[2]) < 1 || std::max(shape[1], shape[2]) > INT32_MAX) {
      throw std::invalid_argument("the pictures have no pixels, or too many");
    }
    return {pictures.owner(), pictures.dtype(), shape, reordered(pictures.strides())};
  }
  throw std::invalid_argument(
      fmt::format("frames must be uint8 or uint16, with 1 or 3 channels in the layout {}, not {}; "
                  "if their axes are in another order, set the writer's layout",
                  kLayoutNames.at(static_cast<std::size_t>(layout)), to_string(spec_of(pictures))));
}

int channels_of(const Tensor& samples) {
  if (samples.shape().size() != 2 || samples.dtype() != DType::Float32 || samples.shape()[0] < 1 ||
      samples.shape()[0] > av::kMostChannels) {
    throw std::invalid_argument(
        fmt::format("audio must be float32 (channels, samples) with 1 to {} channels, not {}",
                    av::kMostChannels, to_string(spec_of(samples))));
  }
  return static_cast<int>(samples.shape()[0]);
}

void check_level(const Tensor& samples, const Encoding& encoding) {
  if (encoding.codec.starts_with("pcm_f")) return;
  // Lossy codecs and filters overshoot, and a player clips that.
  constexpr float kLoudest = 8;
  const Shape& strides = samples.strides();
  for (std::int64_t c = 0; c < samples.shape()[0]; ++c) {
    for (std::int64_t i = 0; i < samples.shape()[1]; ++i) {
      const float value = samples.data_as<float>()[c * strides[0] + i * strides[1]];
      if (!(std::abs(value) > kLoudest)) continue;
      throw std::invalid_argument(
          fmt::format("audio must be from -1 to 1, but reaches {:g}; scale it down", value));
    }
  }
}

void validate_fps(double fps) {
  if (fps >= 1e-3 && fps <= 65535) return;
  throw std::invalid_argument(fmt::format("fps must be from 0.001 to 65535, not {}", fps));
}

void validate_sound(int channels, std::optional<int> sample_rate) {
  if (channels < 0 || channels > av::kMostChannels) {
    throw std::invalid_argument(
        fmt::format("audio is (channels, samples), with {} channels at most, not {}",
                    av::kMostChannels, channels));
  }
  const int rate = sample_rate.value_or(0);
  if (channels > 0 && (rate < 1 || rate > av::kHighestSampleRate)) {
    throw std::invalid_argument(fmt::format("audio needs its sample rate (audio_fps), from 1 to {}",
                                            av::kHighestSampleRate));
  }
}

}  // namespace surereel::detail
