#include "av/io_context.h"

#include <algorithm>
#include <cstdio>
#include <utility>

#include "bitstream/stated_length.h"

namespace surereel::av {

IoContext::IoContext(detail::StorePtr bytes, CallbackGuard& guard)
    : bytes_(std::move(bytes)), guard_(guard) {
  constexpr int kBufferBytes = 128 << 10;
  Handle<void, av_free> buffer(allocated(av_malloc(kBufferBytes)));
  const auto on_read = [](void* self, std::uint8_t* into, int size) {
    return static_cast<IoContext*>(self)->read(into, size);
  };
  const auto on_seek = [](void* self, std::int64_t offset, int whence) {
    return static_cast<IoContext*>(self)->seek(offset, whence);
  };
  context_.reset(
      allocated(avio_alloc_context(static_cast<std::uint8_t*>(buffer.get()), kBufferBytes, 0, this,
                                   on_read, nullptr, bytes_->size() ? +on_seek : nullptr)));
  static_cast<void>(buffer.release());  // NOLINT(bugprone-unused-return-value): the context's now
}

void IoContext::free_context(AVIOContext* context) {
  av_free(context->buffer);  // FFmpeg may have replaced the one it was given
  avio_context_free(&context);
}

int IoContext::read(std::uint8_t* buffer, int size) {
  // A demuxer that hops from header to header wants only a little at each, and one that has read on
  // for long wants few system calls.
  constexpr std::int64_t kFirstReadAfterSeek = 4 << 10;
  constexpr std::int64_t kUsualRead = 32 << 10;
  const std::int64_t run = offset_ - sought_;
  const std::int64_t most =
      run == 0 && offset_ > 0 ? kFirstReadAfterSeek : std::max(kUsualRead, run / 16);
  size = static_cast<int>(std::min<std::int64_t>(size, most));
  return guard_.callback([&](detail::Call& call) {
    const std::span into(buffer, static_cast<std::size_t>(size));
    const std::size_t count = bytes_->read(offset_, std::as_writable_bytes(into), call);
    bytes_->check_unchanged(call);
    if (offset_ == std::ssize(head_)) {
      head_.insert(head_.end(), buffer,
                   buffer + std::min(count, detail::kHeadBytes - head_.size()));
    }
    offset_ += static_cast<std::int64_t>(count);
    return count == 0 ? AVERROR_EOF : static_cast<int>(count);
  });
}

std::int64_t IoContext::seek(std::int64_t offset, int whence) {
  const std::int64_t size = bytes_->size().value_or(0);
  if ((whence & AVSEEK_SIZE) != 0) return size;
  whence &= ~AVSEEK_FORCE;
  const std::int64_t base = whence == SEEK_CUR ? offset_ : whence == SEEK_END ? size : 0;
  std::int64_t target = 0;
  if (__builtin_add_overflow(base, offset, &target) || target < 0) return AVERROR(EINVAL);
  if (target != offset_) sought_ = target;
  return offset_ = target;
}

bool IoContext::states_length() const { return detail::stated_length(head_).has_value(); }

bool IoContext::ended_early() const {
  return detail::stated_length(head_).value_or(0) > bytes_->size().value_or(offset_);
}

}  // namespace surereel::av
