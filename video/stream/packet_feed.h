#pragma once

#include <memory>

#include "stream/stream_source.h"

namespace surereel::detail {

/// Gives the packets of an indexed stream by their numbers, each checked against the table.
/// After it has thrown it must not be used again.
class PacketFeed {
 public:
  /// The references must outlive it. Only the times that FFmpeg guesses depend on `probing`.
  PacketFeed(const StreamSource& source, const FrameTable& table,
             av::Probing probing = av::Probing::IfNeeded)
      : source_(source), table_(table), probing_(probing) {}

  /// The packet stays valid until the next call.
  [[nodiscard]] const AVPacket& get(PacketNumber number, Call& call);

 private:
  /// False if it takes a demuxer.
  bool read_directly(PacketNumber number, Call& call);
  /// Tries to make the demuxer read packet `anchor`, by seeking to near packet `aim`.
  bool land_on(PacketNumber anchor, PacketNumber aim, Call& call);
  void jump_towards(PacketNumber number, Call& call);
  bool read_until(PacketNumber number, Call& call);

  const StreamSource& source_;
  const FrameTable& table_;
  av::Probing probing_;
  std::unique_ptr<av::Demuxer> demuxer_;
  av::PacketPtr packet_ = av::make_packet();
  /// The one in `packet_`.
  PacketNumber current_ = -1;
};

}  // namespace surereel::detail
