#include "stream/packet_feed.h"

#include <algorithm>

namespace surereel::detail {
namespace {

/// Reading on through this many packets is about as cheap as a seek.
constexpr PacketNumber kNearPackets = 32;

}  // namespace

const AVPacket& PacketFeed::get(PacketNumber number, Call& call) {
  if (number == current_) return *packet_;
  bool near = number > current_ && number - current_ <= kNearPackets;
  if (!near) ++call.counters().seeks;
  if (!demuxer_) {
    if (read_directly(number, call)) return *packet_;
    demuxer_ = source_.open(probing_, call);
    current_ = -1;
    near = number < kNearPackets;
  }
  if (!near) jump_towards(number, call);
  if (!read_until(number, call)) {
    // After a seek a parser may cut packets differently. From the start it cannot.
    demuxer_->rewind(call);
    current_ = -1;
    if (!read_until(number, call)) throw_changed(call.source());
  }
  return *packet_;
}

bool PacketFeed::read_directly(PacketNumber number, Call& call) {
  const PacketEntry& entry = table_.packets[number];
  ByteStore& bytes = *source_.input.bytes;
  const std::optional<std::int64_t> payload = find_payload(source_.framing, entry, bytes, call);
  if (!payload) return false;
  if (*payload > *bytes.size() - entry.size) throw_changed(call.source());
  av_packet_unref(packet_.get());
  if (av_new_packet(packet_.get(), entry.size) < 0) throw std::bad_alloc();
  const auto into = std::as_writable_bytes(std::span(packet_->data, entry.size));
  if (bytes.read_fully(*payload, into, call) < into.size()) throw_changed(call.source());
  ++call.counters().packets_read;
  packet_->pts = entry.timestamp;
  packet_->pos = entry.offset;
  if (std::ranges::binary_search(table_.gops, number, {}, &Gop::packet)) {
    packet_->flags |= AV_PKT_FLAG_KEY;
  }
  current_ = number;
  return true;
}

bool PacketFeed::read_until(PacketNumber number, Call& call) {
  for (; current_ < number; call.check()) {
    if (!demuxer_->read(*packet_, call)) return false;
    const PacketEntry& entry = table_.packets[++current_];
    // An MP4's edits may hold a packet twice, so a seek can land in the wrong one.
    const bool misplaced = demuxer_->container().is_mp4() && packet_->pos != entry.offset;
    if (packet_->size != entry.size || misplaced) return false;
  }
  return true;
}

void PacketFeed::jump_towards(PacketNumber number, Call& call) {
  // A packet is known by its offset, which in a program stream only some have. Packets that are
  // laced together share one.
  PacketNumber anchor = number;
  while (anchor > 0 && (table_.packets[anchor].offset < 0 ||
                        table_.packets[anchor].offset == table_.packets[anchor - 1].offset)) {
    --anchor;
  }
  const auto gops =
      std::ranges::upper_bound(table_.gops, anchor, {}, &Gop::packet) - table_.gops.begin();
  for (const std::ptrdiff_t back : {0, 1, 2, 4}) {
    if (gops - 1 - back < 0) break;
    if (land_on(anchor, table_.gops[gops - 1 - back].packet, call)) return;
  }
  demuxer_->rewind(call);
  current_ = -1;
}

bool PacketFeed::land_on(PacketNumber anchor, PacketNumber aim, Call& call) {
  const PacketEntry& wanted = table_.packets[anchor];
  const PacketEntry& aimed = table_.packets[aim];
  // The first packets of such a stream may bring side data only once.
  if (aim == 0 && table_.needs_demuxer) return false;
  if (!demuxer_->seek_near(aimed.timestamp, aimed.offset, call)) return false;
  for (; demuxer_->read(*packet_, call) && packet_->pos <= wanted.offset; call.check()) {
    if (packet_->pos == wanted.offset && packet_->size == wanted.size) {
      current_ = anchor;
      packet_->flags &= ~AV_PKT_FLAG_CORRUPT;  // the demuxer may have stumbled on landing
      return true;
    }
  }
  return false;
}

}  // namespace surereel::detail
