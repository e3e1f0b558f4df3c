#pragma once

#include <cstdint>
#include <string>

#include "surereel/options.h"

namespace surereel::detail {

inline constexpr int kMostStreams = 1000;
/// Twelve days at 30 frames a second.
inline constexpr std::int64_t kMostIndexedPackets = std::int64_t{1} << 25;
inline constexpr int kMostThreads = 256;

/// Throws std::invalid_argument for a shared option that makes no sense.
void validate_shared(const Options& options);

/// These throw LimitError.
void check_pixel_limit(const std::string& source, Size size, std::int64_t limit);
void check_byte_limit(const std::string& source, double bytes, std::int64_t limit);
void check_frame_count(const std::string& source, std::int64_t frames);
void check_index_limit(const std::string& source, std::int64_t packets);

}  // namespace surereel::detail
