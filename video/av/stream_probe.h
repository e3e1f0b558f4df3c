#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "av/container.h"

namespace surereel::av {

/// These containers give every packet its time, and these codecs' first packets give their size.
[[nodiscard]] bool header_is_enough(const Container& container, const AVStream& stream);

/// Sets a container's streams up for `avformat_find_stream_info`, for as long as it lives. That
/// function decodes pictures until it has a pixel format, which may cost more than the request.
class StreamProbe {
 public:
  explicit StreamProbe(const Container& container);
  StreamProbe(const StreamProbe&) = delete;
  StreamProbe& operator=(const StreamProbe&) = delete;
  ~StreamProbe();

  /// Returns a dictionary for each stream's decoder.
  [[nodiscard]] AVDictionary** prepare(std::int64_t pixel_limit);

 private:
  void disguise(AVStream& stream);
  void prepare_video(AVStream& stream, AVDictionary** options);

  const Container& container_;
  std::vector<AVDictionary*> options_;
  /// Streams that pose as plain data, which is not probed, with their own parameters.
  std::vector<std::pair<AVStream*, ParametersPtr>> disguised_;
  /// Those that have a made-up pixel format meanwhile.
  std::vector<AVStream*> undecoded_;
};

}  // namespace surereel::av
