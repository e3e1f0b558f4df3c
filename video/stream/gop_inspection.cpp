#include "stream/gop_inspection.h"

#include <algorithm>

namespace surereel::detail {
namespace {

PacketNumber end_of_gop(const FrameTable& table, std::size_t gop) {
  return gop + 1 < table.gops.size() ? table.gops[gop + 1].packet : table.packet_count();
}

/// No packet from here on holds a picture that is shown before one of this GOP's.
PacketNumber end_of_reordering(const FrameTable& table, std::size_t gop) {
  constexpr PacketNumber kFurthestReordering = 17;
  return std::min(end_of_gop(table, gop) + kFurthestReordering, table.packet_count());
}

}  // namespace

GopInspection::GopInspection(const FrameTable& table, const VideoParameters& video,
                             ByteStore& bytes)
    : table_(table),
      video_(video),
      bytes_(bytes),
      headers_travel_(table.kind == TableKind::SampleTable && has_units(video.syntax) &&
                      (video.first_facts.has_headers || video.first_state.transfer != 0)),
      // Muxers that are given a bare stream write its times in decoding order.
      order_is_doubtful_(table.kind == TableKind::SampleTable &&
                         (video.first_state.sequence.may_reorder || headers_travel_) &&
                         std::ranges::is_sorted(table.packets, {}, &PacketEntry::timestamp)),
      notes_(table.gops.size()) {}

PacketFacts GopInspection::inspect_start(PacketInspector& inspector, PacketNumber packet,
                                         Call& call) const {
  constexpr std::size_t kUsualHeaders = 4096;
  const PacketEntry& entry = table_.packets[packet];
  if (entry.offset + entry.size > bytes_.size()) throw_changed(call.source());
  // What is not read stays zero, so the units' lengths still add up.
  std::vector<std::uint8_t> bytes(entry.size);
  for (std::size_t size = std::min(kUsualHeaders, bytes.size());; size = bytes.size()) {
    bytes_.read_fully(entry.offset, std::as_writable_bytes(std::span(bytes).first(size)), call);
    PacketInspector trial = inspector;
    const PacketFacts facts = trial.inspect(bytes, true);
    if (size < bytes.size() && (!facts.rank || facts.mangled || facts.pictures == 0)) continue;
    inspector = std::move(trial);
    return facts;
  }
}

std::uint8_t GopInspection::notes_on(std::size_t gop, Call& call) const {
  const std::uint8_t known = notes_[gop];
  // Where each picture stands alone, the container's word is all that there is.
  if ((known & kInspected) != 0 || gop == 0 || table_.kind != TableKind::SampleTable ||
      !has_own_headers(video_.syntax)) {
    return known;
  }
  call.check();
  PacketInspector inspector(video_.syntax, video_.first_headers);
  const PacketFacts facts = inspect_start(inspector, table_.gops[gop].packet, call);
  const bool has_sets = facts.has_headers || !video_.first_facts.has_headers;
  const bool has_messages = facts.closed || video_.first_state.transfer == 0;
  return notes_[gop] |= kInspected | (facts.entry ? 0 : kFalse) |
                        (facts.sets_state || facts.closed ? kSetsState : 0) |
                        (facts.entry && has_sets && has_messages ? kSelfContained : 0);
}

std::size_t GopInspection::true_gop_until(std::size_t gop, Call& call) const {
  while (!is_true(gop, call)) --gop;
  return gop;
}

void GopInspection::distrust(std::size_t gop, Call& call) const {
  notes_[gop] |= kFalse;
  static_cast<void>(true_gop_until(gop, call));
}

Headers GopInspection::headers_of(std::size_t gop, Call& call) const {
  if (gop == 0) return video_.initial_headers;
  if (const std::int32_t number = table_.gops[gop].headers; number > 0) {
    return table_.headers[number - 1];
  }
  if (!headers_travel_) return video_.first_headers;
  std::size_t from = gop;
  while (from > 0 && (notes_on(from, call) & kSelfContained) == 0) --from;
  PacketInspector inspector(video_.syntax, video_.first_headers);
  for (from = std::max<std::size_t>(from, 1); from < gop; ++from) {
    if ((notes_[from] & kSetsState) != 0) inspect_start(inspector, table_.gops[from].packet, call);
  }
  return inspector.headers();
}

ByteExtent GopInspection::bytes_to_check_order(std::size_t gop) const {
  if (order_is_known(gop)) return {};
  const PacketEntry& last = table_.packets[end_of_reordering(table_, gop) - 1];
  return {table_.packets[table_.gops[gop].packet].offset, last.offset + last.size};
}

bool GopInspection::is_in_order(std::size_t gop, Call& call, PacketNumber most_packets) const {
  if (order_is_known(gop)) return true;
  const PacketNumber first = table_.gops[gop].packet;
  const PacketNumber next = end_of_gop(table_, gop);
  PacketInspector inspector(video_.syntax, headers_of(gop, call));
  std::optional<std::int64_t> last;
  const PacketNumber end = end_of_reordering(table_, gop);
  for (PacketNumber packet = first; packet < end; ++packet, call.check()) {
    if (packet - first == most_packets) return true;
    const PacketFacts facts = inspect_start(inspector, packet, call);
    if (!facts.rank) continue;
    if (facts.rank < std::exchange(last, facts.rank)) return false;
    if ((packet >= next && facts.closed) || !inspector.state().sequence.may_reorder) break;
  }
  notes_[gop] |= kInOrder;
  return true;
}

}  // namespace surereel::detail
