#pragma once

#include <cstdint>
#include <deque>
#include <mutex>
#include <vector>

#include "av/ffmpeg.h"

namespace surereel::detail {

/// Recovers the damage flags that an old H.264 decoder loses under frame threads.
///
/// The thread that decodes a picture flags its own AVFrame, while another thread later hands out a
/// copy made before that. The first stays as it is from when its thread finishes until that thread
/// is given its next packet, which only our own calls cause. So it is read in between.
class ErrorWatch {
 public:
  /// The context must not be open yet, and must be freed before this.
  explicit ErrorWatch(AVCodecContext& context);

  /// Each of these follows the FFmpeg call that it names, and returns the tags of the damaged
  /// pictures that have been finished since the last.
  [[nodiscard]] std::vector<std::int64_t> after_send(std::int64_t tag);
  [[nodiscard]] std::vector<std::int64_t> after_receive(std::int64_t tag, bool draining);
  void after_flush();

 private:
  struct Watched {
    const AVFrame* frame;
    std::int64_t tag;
  };

  static int get_buffer(AVCodecContext* context, AVFrame* frame, int flags);
  std::vector<std::int64_t> collect_until(std::int64_t tag);

  const AVCodecContext& context_;
  std::deque<std::int64_t> unfinished_;
  std::mutex mutex_;
  std::vector<Watched> watched_;
};

}  // namespace surereel::detail
