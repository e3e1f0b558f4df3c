#include "write/write_checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "av/resampler.h"
#include "base/tensor_spec.h"
#include "write/muxer.h"

namespace surereel::detail {

Size size_of_pictures(const Tensor& pictures, std::size_t least_axes) {
  const Shape& shape = pictures.shape();
  if (shape.size() < least_axes || shape.size() > 4 || shape.back() != 3 ||
      pictures.dtype() != DType::UInt8) {
    throw std::invalid_argument("pictures must be uint8 (T, H, W, 3), not " +
                                to_string(spec_of(pictures)));
  }
  const auto side = [&](int from_end) {
    return static_cast<int>(std::min<std::int64_t>(shape.end()[-from_end], INT32_MAX));
  };
  return {side(3), side(2)};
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

void validate_writing(Size size, int channels, const WriterOptions& options) {
  if (size.height < 1 || size.width < 1) throw std::invalid_argument("the pictures have no pixels");
  if (!(options.fps >= 1e-3 && options.fps <= 65535)) {
    throw std::invalid_argument(
        fmt::format("fps must be from 0.001 to 65535, not {}", options.fps));
  }
  if (channels < 0 || channels > av::kMostChannels) {
    throw std::invalid_argument(
        fmt::format("audio is (channels, samples), with {} channels at most, not {}",
                    av::kMostChannels, channels));
  }
  const int rate = options.sample_rate.value_or(0);
  if (channels > 0 && (rate < 1 || rate > av::kHighestSampleRate)) {
    throw std::invalid_argument(fmt::format("audio needs its sample rate (audio_fps), from 1 to {}",
                                            av::kHighestSampleRate));
  }
}

void check_writable(const std::filesystem::path& path, int channels, const WriterOptions& options) {
  validate_writing({1, 1}, channels, options);
  const Muxer discarded(path);
}

}  // namespace surereel::detail
