#include "fetch/fetch_ahead.h"

#include <algorithm>

namespace surereel::detail {
namespace {

/// A decoder that is to go on takes about this many packets more before a picture comes out.
constexpr PacketNumber kDecoderDelay = 8;

/// With `more` packets after its last, and with what the container puts around them.
ByteExtent bytes_to_read(const StreamIndex& index, const Step& step, PacketNumber more) {
  const FrameTable& table = index.table();
  ByteExtent bytes = step.bytes;
  if (bytes.size() == 0) return bytes;
  // A demuxer knows that a packet has ended only by the next, and its parser by the one after.
  if (index.source().framing == PacketFraming::Unknown) more += 3;
  const PacketEntry& last =
      table.packets[std::min(step.last_packet + more, table.packet_count() - 1)];
  const std::int64_t size = *index.input().size();
  bytes.end = std::min(std::max(bytes.end, std::min(last.offset, size) + last.size), size);
  if (index.source().framing != PacketFraming::None) bytes.end += kLongestFraming;
  return bytes;
}

}  // namespace

std::vector<ByteHold> hold_steps(const StreamIndex& index, std::span<const Step> steps,
                                 bool goes_on, Call& call) {
  if (!index.input().is_slow()) return std::vector<ByteHold>(steps.size());
  std::vector<ByteExtent> extents;
  for (const Step& step : steps) {
    extents.push_back(
        bytes_to_read(index, step, goes_on && &step == &steps.back() ? kDecoderDelay : 0));
  }
  return hold_together(*index.input().bytes, extents, call);
}

std::vector<ByteHold> fetch_ahead(const StreamIndex& index, std::span<const FrameNumber> frames,
                                  std::int64_t room, Call& call) {
  const GopInspection gops = index.gops();
  const PlannedStream stream{&gops.table(), {}, [&](auto gop) { return gops.trusts(gop); }};
  std::vector<ByteExtent> extents;
  for (const Step& step : plan_steps(stream, frames)) {
    ByteExtent bytes = bytes_to_read(index, step, kDecoderDelay);
    const std::size_t last_gop = gops.table().gop_of(step.fills.back().frame);
    bytes.end = std::max(bytes.end, gops.bytes_to_check_order(last_gop).end);
    extents.push_back({bytes.begin, bytes.begin + std::min(bytes.size(), room)});
    if ((room -= bytes.size()) <= 0) break;
  }
  return hold_together(*index.input().bytes, extents, call);
}

}  // namespace surereel::detail
