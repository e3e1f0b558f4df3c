#include "base/limits.h"

#include <fmt/core.h>

#include <stdexcept>

#include "surereel/error.h"

namespace surereel::detail {

void validate_shared(const Options& options) {
  if (options.num_threads < 0 || options.num_threads > kMostThreads) {
    throw std::invalid_argument(
        fmt::format("num_threads must be from 0 to {}, not {}", kMostThreads, options.num_threads));
  }
  if (options.pixel_limit <= 0) throw std::invalid_argument("pixel_limit must be positive");
  if (options.byte_limit <= 0) throw std::invalid_argument("byte_limit must be positive");
  if (options.cache_bytes < 0) throw std::invalid_argument("cache_bytes must not be negative");
}

void check_pixel_limit(const std::string& source, Size size, std::int64_t limit) {
  if (std::int64_t{size.width} * size.height <= limit) return;
  throw LimitError(source, fmt::format("a picture of {} x {} is over pixel_limit ({}); raise the "
                                       "limit if that size is meant",
                                       size.width, size.height, limit));
}

void check_byte_limit(const std::string& source, double bytes, std::int64_t limit) {
  if (bytes <= static_cast<double>(limit)) return;
  throw LimitError(source, fmt::format("the result would take {:.0f} bytes, which is over "
                                       "byte_limit ({}); ask a Video for fewer or smaller frames "
                                       "at a time, or raise the limit",
                                       bytes, limit));
}

void check_frame_count(const std::string& source, std::int64_t frames) {
  if (frames <= kMostIndexedPackets) return;
  throw LimitError(source, fmt::format("one call takes at most {} frames, whatever byte_limit is; "
                                       "ask for fewer at a time",
                                       kMostIndexedPackets));
}

void check_index_limit(const std::string& source, std::int64_t packets) {
  if (packets <= kMostIndexedPackets) return;
  throw LimitError(source, fmt::format("an index holds at most {} frames; read this stream with "
                                       "VideoReader, or split it",
                                       kMostIndexedPackets));
}

}  // namespace surereel::detail
