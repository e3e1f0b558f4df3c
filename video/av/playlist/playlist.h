#pragma once

// Playlists.
//
// Left to itself, FFmpeg fetches a playlist's parts with its own HTTP client, which has other rules
// for retries, certificates and headers than ours, and it passes over a segment that fails, so that
// every later frame has another's number. So it is allowed no protocol at all. Each part that it
// asks for comes through `io_open` (part_opener.h) from one of our stores, and a failure there is
// thrown from whichever of FFmpeg's functions was running.

#include <memory>
#include <string>

#include "av/dictionary.h"
#include "av/playlist/links.h"

namespace surereel::av {

struct StreamChoice;

/// What one demuxer opens.
class Parts {
 public:
  Parts() = default;
  Parts(const Parts&) = delete;
  Parts& operator=(const Parts&) = delete;
  virtual ~Parts() = default;

  /// Null if it is not there and that is no loss. `range` is FFmpeg's `offset` and `end_offset`.
  [[nodiscard]] virtual detail::StorePtr open(std::string_view url,
                                              std::optional<detail::ByteExtent> range,
                                              detail::Call& call) = 0;
};

/// A playlist as FFmpeg is shown it. It does not change, so demuxers share it.
struct Playlist {
  /// The demuxer's name.
  std::string format;
  std::string text;
  std::string url;
  /// These win over the caller's.
  OptionMap options{};
  std::function<std::unique_ptr<Parts>()> make_parts{};
  /// Of several variants, FFmpeg is shown only one. So many that have video come before it.
  int videos_before = 0;
  bool has_other_variants = false;
};

// `stream` is the option, which chooses among variants.

[[nodiscard]] Playlist open_hls(const Links::Document& document,
                                const std::shared_ptr<const Links>& links,
                                const std::string& stream, detail::Call& call);
[[nodiscard]] Playlist open_dash(const Links::Document& document,
                                 const std::shared_ptr<const Links>& links,
                                 const std::string& stream, detail::Call& call);

/// For "video:N" among several variants with video, N. Throws FormatError if there are too few.
[[nodiscard]] std::optional<int> variant_number(const StreamChoice& choice, std::size_t variants,
                                                const detail::Call& call);

/// For an MP4 whose samples lie in other files.
[[nodiscard]] std::unique_ptr<Parts> data_references(std::shared_ptr<const Links> links);

}  // namespace surereel::av
