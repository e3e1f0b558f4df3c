#include "decode/software/error_watch.h"

#include <algorithm>
#include <cerrno>
#include <new>

#include "av/compat.h"

namespace surereel::detail {

ErrorWatch::ErrorWatch(AVCodecContext& context) {
  context.opaque = this;
  context.get_buffer2 = get_buffer;
  av::declare_thread_safe_callbacks(context);
}

int ErrorWatch::get_buffer(AVCodecContext* context, AVFrame* frame, int flags) {
  auto& self = *static_cast<ErrorWatch*>(context->opaque);
  try {
    const std::scoped_lock lock(self.mutex_);
    std::erase_if(self.watched_, [&](const Watched& old) { return old.frame == frame; });
    self.watched_.push_back({frame, frame->pts});
  } catch (const std::bad_alloc&) {
    return AVERROR(ENOMEM);
  }
  return avcodec_default_get_buffer2(context, frame, flags);
}

void ErrorWatch::after_flush() {
  const std::scoped_lock lock(mutex_);
  watched_.clear();
}

std::vector<std::int64_t> ErrorWatch::flawed_until(std::int64_t tag) {
  std::vector<std::int64_t> damaged;
  const std::scoped_lock lock(mutex_);
  std::erase_if(watched_, [&](const Watched& picture) {
    if (picture.tag > tag) return false;
    if (picture.frame->pts == picture.tag && picture.frame->decode_error_flags != 0) {
      damaged.push_back(picture.tag);
    }
    return true;
  });
  return damaged;
}

}  // namespace surereel::detail
