#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "av/callback_guard.h"
#include "av/handles.h"
#include "io/byte_store.h"

namespace surereel::av {

/// Shows FFmpeg a byte store as a file, with an offset of its own.
class IoContext {
 public:
  IoContext(detail::StorePtr bytes, CallbackGuard& guard);
  IoContext(const IoContext&) = delete;
  IoContext& operator=(const IoContext&) = delete;
  ~IoContext() = default;

  [[nodiscard]] AVIOContext* get() const noexcept { return context_.get(); }
  /// The first bytes that were read.
  [[nodiscard]] std::string_view head() const noexcept {
    return {reinterpret_cast<const char*>(head_.data()), head_.size()};
  }
  /// After the end was met: whether it came before the length that the container's header states.
  [[nodiscard]] bool ended_early() const;
  [[nodiscard]] bool states_length() const;

 private:
  static void free_context(AVIOContext* context);
  int read(std::uint8_t* buffer, int size);
  std::int64_t seek(std::int64_t offset, int whence);

  detail::StorePtr bytes_;
  CallbackGuard& guard_;
  std::int64_t offset_ = 0;
  /// Where the present run of reads began.
  std::int64_t sought_ = 0;
  std::vector<std::uint8_t> head_;
  Handle<AVIOContext, free_context> context_;
};

}  // namespace surereel::av
