#pragma once

#include <string>

#include "av/compat.h"
#include "av/handles.h"

namespace surereel::av {

inline constexpr int kHighestSampleRate = 1 << 22;

/// The format's own speakers, or else the usual ones of so many channels, or else 0.
[[nodiscard]] inline std::uint64_t likely_layout(const AudioFormat& format) {
  return format.layout != 0 ? format.layout : usual_layout(format.channels);
}

/// Null if libswresample cannot make this conversion. With no matrix, it mixes as `ffmpeg` does.
[[nodiscard]] inline ResamplerPtr make_resampler(const AudioFormat& from, const AudioFormat& to,
                                                 const MixMatrix& matrix = {}) {
  ResamplerPtr resampler(allocated(swr_alloc()));
  const auto describe = [&](const std::string& side, const AudioFormat& format) {
    set_layout(resampler.get(), side, likely_layout(format), format.channels);
    av_opt_set_int(resampler.get(), (side + "_sample_rate").c_str(), format.sample_rate, 0);
    av_opt_set_sample_fmt(resampler.get(), (side + "_sample_fmt").c_str(), format.sample_format, 0);
  };
  describe("in", from);
  describe("out", to);
  if (!matrix.empty()) swr_set_matrix(resampler.get(), matrix.data(), kMostChannels);
  if (swr_init(resampler.get()) < 0) resampler.reset();
  return resampler;
}

}  // namespace surereel::av
