#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace surereel::detail {

struct SampleClock {
  std::uint32_t ticks_per_second = 1;
  std::uint32_t ticks_per_sample = 1;
};

/// The start of a QuickTime file with one video track of keyframes, whose samples follow directly.
/// It states no true codec or size.
[[nodiscard]] std::string mp4_header_for(std::span<const std::uint32_t> sample_sizes,
                                         SampleClock clock);

}  // namespace surereel::detail
