#pragma once

// FFmpeg never sees an HLS playlist's own addresses. It is shown one whose parts are numbered, as
// in "http://parts.invalid/0/segment/17", with no byte ranges and no keys for whole segments. So
// each request says exactly which part it is for, whatever FFmpeg's version; no secret reaches its
// log; and a part may be where FFmpeg could not follow, as in a bucket.

#include <chrono>
#include <vector>

#include "av/playlist/playlist.h"
#include "io/playlist/m3u8.h"

namespace surereel::av {

struct MediaPlaylist {
  /// Throws FormatError if it names no segments.
  MediaPlaylist(detail::hls::Playlist parsed, std::string own_address, const detail::Call& call);

  detail::hls::Playlist list;
  std::string address;
  std::chrono::steady_clock::time_point loaded_at = std::chrono::steady_clock::now();
};
using MediaPlaylistPtr = std::shared_ptr<const MediaPlaylist>;

[[nodiscard]] MediaPlaylistPtr load_media_playlist(const Links& links, const std::string& address,
                                                   detail::Call& call);

/// What FFmpeg is to ask for to get the media playlist of this number.
[[nodiscard]] std::string url_of_media_playlist(std::size_t number);
[[nodiscard]] std::unique_ptr<Parts> hls_parts(std::shared_ptr<const Links> links,
                                               const std::vector<MediaPlaylistPtr>& playlists);

}  // namespace surereel::av
