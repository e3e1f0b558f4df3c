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
  flawed_.clear();
}

void ErrorWatch::read_until(std::int64_t tag) {
  constexpr std::int64_t kLongestWait = 256;
  std::erase_if(flawed_, [&](std::int64_t old) { return old < tag - kLongestWait; });
  const std::scoped_lock lock(mutex_);
  std::erase_if(watched_, [&](const Watched& picture) {
    if (picture.tag > tag) return false;
    if (picture.frame->pts == picture.tag && picture.frame->decode_error_flags != 0) {
      flawed_.push_back(picture.tag);
    }
    return true;
  });
}

bool ErrorWatch::is_flawed(std::int64_t tag) const { return std::ranges::count(flawed_, tag) > 0; }

}  // namespace surereel::detail
