#pragma once

#include <optional>

#include "av/container.h"

namespace surereel::av {

/// What the 188-byte packets of one stream say, which FFmpeg does not hand on.
struct TransportPackets {
  /// Their counter never jumps.
  bool continuous = true;
  /// The last is padded, as only the last of a picture is.
  bool ends_padded = false;
};

/// Those in `extent`, which starts at one. Empty unless it is a transport stream that can seek.
[[nodiscard]] std::optional<TransportPackets> read_transport_packets(const Container& container,
                                                                     const Input& input,
                                                                     const AVStream& stream,
                                                                     detail::ByteExtent extent,
                                                                     detail::Call& call);

}  // namespace surereel::av
