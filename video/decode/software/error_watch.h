#pragma once

#include <cstdint>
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

  /// Call once FFmpeg has waited for the thread that had this packet.
  void read_until(std::int64_t tag);
  /// Ask as each picture comes out, since one thread learns nothing of those that never do.
  [[nodiscard]] bool is_flawed(std::int64_t tag) const;
  void after_flush();

 private:
  struct Watched {
    const AVFrame* frame;
    std::int64_t tag;
  };

  static int get_buffer(AVCodecContext* context, AVFrame* frame, int flags);

  std::mutex mutex_;
  std::vector<Watched> watched_;
  std::vector<std::int64_t> flawed_;
};

}  // namespace surereel::detail
