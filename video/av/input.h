#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "av/dictionary.h"
#include "av/picture_files.h"
#include "io/byte_store.h"
#include "surereel/options.h"
#include "surereel/source.h"

namespace surereel::av {

class Links;
struct Playlist;

/// An opened source, from which any number of demuxers can be made if it can seek.
struct Input {
  /// Null for a URL that only FFmpeg's own protocols can read, such as RTSP.
  detail::StorePtr bytes;
  /// What FFmpeg is told that it is reading. Empty where links are not followed.
  std::string location;
  bool remote = false;
  bool follow_links = false;
  /// The caller's `ffmpeg_options`.
  OptionMap demuxer_options;
  /// Ours for FFmpeg's own protocols, which the caller's override.
  OptionMap camera_options;
  /// The same store as `bytes`, for `Images`.
  std::shared_ptr<PictureFiles> picture_files;
  /// Set if a local source may lead to others.
  std::shared_ptr<const Links> links;
  /// Set if it is HLS or DASH, and may be followed.
  std::shared_ptr<const Playlist> playlist;
  /// Of a slow source, the bytes that each demuxer reads again.
  std::vector<detail::ByteHold> headers;

  [[nodiscard]] std::optional<std::int64_t> size() const {
    return bytes ? bytes->size() : std::nullopt;
  }
  [[nodiscard]] bool seekable() const { return size().has_value(); }
  [[nodiscard]] bool is_slow() const { return bytes && bytes->is_slow(); }
};

[[nodiscard]] Input open_input(const Source& source, const Options& options, detail::Call& call);

}  // namespace surereel::av
