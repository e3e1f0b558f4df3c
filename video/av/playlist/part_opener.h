#pragma once

#include <map>
#include <memory>

#include "av/io_context.h"
#include "av/playlist/playlist.h"

namespace surereel::av {

/// Answers a format context's `io_open` from `Parts`. It must outlive that context.
class PartOpener {
 public:
  PartOpener(std::unique_ptr<Parts> parts, CallbackGuard& guard)
      : parts_(std::move(parts)), guard_(guard) {}

  void attach_to(AVFormatContext& context);
  [[nodiscard]] bool any_is_open() const { return !open_.empty(); }

 private:
  static int open(AVFormatContext* context, AVIOContext** opened, const char* url, int flags,
                  AVDictionary** options);
  static void close(AVFormatContext* context, AVIOContext* opened);

  std::unique_ptr<Parts> parts_;
  CallbackGuard& guard_;
  std::map<AVIOContext*, std::unique_ptr<IoContext>> open_;
};

}  // namespace surereel::av
