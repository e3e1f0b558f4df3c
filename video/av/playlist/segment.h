#pragma once

#include "av/playlist/links.h"
#include "io/playlist/m3u8.h"
#include "io/playlist/segment_check.h"

namespace surereel::av {

struct Cipher {
  detail::hls::Key::Block key;
  detail::hls::Key::Block iv;
};

struct OpenSegment {
  detail::StorePtr bytes;
  std::string head;
  std::string format;
};

/// Throws ReadError if it is empty or in no format of video or sound; and unless it is `live`, if
/// it is not what it was for an earlier demuxer.
[[nodiscard]] OpenSegment open_segment(const Links& links, Links::Part& part,
                                       const std::optional<Cipher>& cipher, bool live,
                                       detail::Call& call);

}  // namespace surereel::av
