#pragma once

#include <deque>
#include <functional>
#include <optional>

#include "av/container.h"

namespace surereel::av {

struct StreamInFile {
  const Container& container;
  const Input& input;
  const AVStream& stream;
};

/// What the 188-byte packets of one stream say, which FFmpeg does not hand on.
struct TransportPackets {
  /// Their counter never jumps.
  bool continuous = true;
  /// The last is padded, as only the last of a picture is.
  bool ends_padded = false;
};

/// Those in `extent`, which starts at one. Empty unless it is a transport stream that can seek.
[[nodiscard]] std::optional<TransportPackets> read_transport_packets(const StreamInFile& source,
                                                                     detail::ByteExtent extent,
                                                                     detail::Call& call);

// Note: corrupt packets in a transport stream
//
// FFmpeg calls a picture corrupt if the stream's counter jumps inside it or just after it. The
// second is no damage where it is two recordings that meet, as in `cat a.ts b.ts`. And the flag
// comes early, since a parser gives picture n on seeing the start of n + 1, with the flags of that.
// So it is moved to the picture with the jump inside; or, if that is whole, to the one after the
// jump, unless that is a keyframe.
class CorruptFlags {
 public:
  /// Gives the next of the packets that were read ahead, if there is one.
  bool take_held(AVPacket& packet);
  /// For each packet in turn. `read` gives the ones after it, or returns false at the end.
  void correct(AVPacket& packet, const StreamInFile& source,
               const std::function<bool(AVPacket&)>& read, detail::Call& call);

 private:
  /// A bit for each packet that is held.
  [[nodiscard]] unsigned find_corrupt(const StreamInFile& source, detail::Call& call) const;

  std::deque<PacketPtr> held_;
  unsigned corrupt_ = 0;
};

}  // namespace surereel::av
