#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "av/dictionary.h"
#include "io/byte_store.h"
#include "surereel/options.h"
#include "surereel/source.h"

namespace surereel::av {

/// An opened source, from which any number of demuxers can be made if it can seek.
struct Input {
  /// Null for a URL that only FFmpeg's own protocols can read, such as RTSP.
  detail::StorePtr bytes;
  /// What links are resolved against. Empty where they are not followed.
  std::string location;
  bool remote = false;
  bool follow_links = false;
  /// All of the caller's options, and those of them that the store did not take.
  OptionMap options;
  OptionMap demuxer_options;

  [[nodiscard]] std::optional<std::int64_t> size() const {
    return bytes ? bytes->size() : std::nullopt;
  }
  [[nodiscard]] bool seekable() const { return size().has_value(); }
};

[[nodiscard]] Input open_input(const Source& source, const Options& options, detail::Call& call);

}  // namespace surereel::av
