#include "stream/packet_feed.h"

#include <algorithm>

namespace surereel::detail {
namespace {

/// Reading on through this many packets is about as cheap as a seek.
constexpr PacketNumber kNearPackets = 32;

}  // namespace

const AVPacket& PacketFeed::get(PacketNumber number, PacketNumber last, Call& call) {
  if (number == current_) return *packet_;
  const bool near = number > current_ && number - current_ <= kNearPackets;
  if (!near) ++call.counters().seeks;
  if (index_.table().kind == TableKind::SampleTable) {
    const PacketEntry& end = index_.table().packets[last];
    index_.read_sample(number, number <= last ? end.offset + end.size : 0, *packet_, call);
    current_ = number;
    return *packet_;
  }
  if (!demuxer_) demuxer_ = index_.open_demuxer(av::Probing::IfNeeded, call);
  if (!near) jump_towards(number, call);
  if (!read_until(number, call)) {
    // After a seek a parser may cut packets differently. From the start it cannot.
    demuxer_->rewind(call);
    current_ = -1;
    if (!read_until(number, call)) throw_changed(call.source());
  }
  return *packet_;
}

bool PacketFeed::read_until(PacketNumber number, Call& call) {
  for (; current_ < number; call.check()) {
    if (!demuxer_->read(*packet_, call)) return false;
    if (packet_->size != index_.table().packets[++current_].size) return false;
  }
  return true;
}

void PacketFeed::jump_towards(PacketNumber number, Call& call) {
  const FrameTable& table = index_.table();
  // A packet is known by its offset, which in a program stream only some have. Packets that are
  // laced together share one.
  PacketNumber anchor = number;
  while (anchor > 0 && (table.packets[anchor].offset < 0 ||
                        table.packets[anchor].offset == table.packets[anchor - 1].offset)) {
    --anchor;
  }
  const auto keys =
      std::ranges::upper_bound(table.keys, anchor, {}, &Key::packet) - table.keys.begin();
  for (const std::ptrdiff_t back : {0, 1, 2, 4}) {
    if (keys - 1 - back < 0) break;
    if (land_on(anchor, table.keys[keys - 1 - back].packet, call)) return;
  }
  demuxer_->rewind(call);
  current_ = -1;
}

bool PacketFeed::land_on(PacketNumber anchor, PacketNumber aim, Call& call) {
  const PacketEntry& wanted = index_.table().packets[anchor];
  const PacketEntry& aimed = index_.table().packets[aim];
  // The first packets of a stream that needed decoding may bring side data only once.
  if (aim == 0 && index_.table().kind == TableKind::Decoded) return false;
  if (!demuxer_->seek_near(aimed.timestamp, aimed.offset, call)) return false;
  for (; demuxer_->read(*packet_, call) && packet_->pos <= wanted.offset; call.check()) {
    if (packet_->pos == wanted.offset && packet_->size == wanted.size) {
      current_ = anchor;
      return true;
    }
  }
  return false;
}

}  // namespace surereel::detail
