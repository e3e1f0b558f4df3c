#pragma once

#include <string>

#include "av/compat.h"
#include "av/handles.h"

namespace surereel::av {

/// libswresample's own bound.
inline constexpr int kMostChannels = 64;
inline constexpr int kHighestSampleRate = 1 << 22;

/// Null if libswresample cannot make this conversion.
[[nodiscard]] inline ResamplerPtr make_resampler(const AudioFormat& from, const AudioFormat& to) {
  ResamplerPtr resampler(allocated(swr_alloc()));
  const auto describe = [&](const std::string& side, const AudioFormat& format) {
    set_layout(resampler.get(), side, format);
    av_opt_set_int(resampler.get(), (side + "_sample_rate").c_str(), format.sample_rate, 0);
    av_opt_set_sample_fmt(resampler.get(), (side + "_sample_fmt").c_str(), format.sample_format, 0);
  };
  describe("in", from);
  describe("out", to);
  if (swr_init(resampler.get()) < 0) resampler.reset();
  return resampler;
}

}  // namespace surereel::av
