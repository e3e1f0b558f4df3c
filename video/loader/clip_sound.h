#pragma once

#include <atomic>
#include <optional>

#include "base/shelf.h"
#include "stream/stream_index.h"
#include "surereel/audio.h"
#include "surereel/clip_options.h"

namespace surereel::detail::loader {

/// Cuts the sound of one file to its clips. It is thread-safe.
class ClipSound {
 public:
  /// Empty if the file has none. The index and the options are the same in every call.
  [[nodiscard]] std::optional<Audio> cut(const StreamIndex& pictures, const Options& options,
                                         const AudioRequest& request, Call& call);

 private:
  struct Reader;

  /// Opening one parses the container, so each is used again.
  Shelf<Reader> readers_;
  std::atomic<bool> silent_ = false;
};

}  // namespace surereel::detail::loader
