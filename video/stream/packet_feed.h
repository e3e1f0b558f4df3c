#pragma once

#include <memory>

#include "stream/stream_index.h"

namespace surereel::detail {

/// Gives the packets of an indexed stream by their numbers, each checked against the table.
/// After it has thrown it must not be used again.
class PacketFeed {
 public:
  explicit PacketFeed(const StreamIndex& index) : index_(index) {}

  /// The packet stays valid until the next call.
  [[nodiscard]] const AVPacket& get(PacketNumber number, Call& call);

 private:
  /// False if it takes a demuxer.
  bool read_directly(PacketNumber number, Call& call);
  /// Tries to make the demuxer read packet `anchor`, by seeking to near packet `aim`.
  bool land_on(PacketNumber anchor, PacketNumber aim, Call& call);
  void jump_towards(PacketNumber number, Call& call);
  bool read_until(PacketNumber number, Call& call);

  const StreamIndex& index_;
  std::unique_ptr<av::Demuxer> demuxer_;
  av::PacketPtr packet_ = av::make_packet();
  /// The one in `packet_`.
  PacketNumber current_ = -1;
};

}  // namespace surereel::detail
