#include "stream/gop_inspection.h"

#include <algorithm>
#include <utility>

#include "stream/tables.h"

namespace surereel::detail {
namespace {

PacketNumber end_of_gop(const FrameTable& table, std::size_t gop) {
  return gop + 1 < table.gops.size() ? table.gops[gop + 1].packet : table.packet_count();
}

/// No packet from here on holds a picture that is shown before one of this GOP's.
PacketNumber end_of_reordering(const FrameTable& table, std::size_t gop) {
  return std::min(end_of_gop(table, gop) + kLongestRunOfB, table.packet_count());
}

}  // namespace

void note_what_is_unchecked(FrameTable& table, const VideoParameters& video) {
  // Where each picture stands alone, the container's word is all that there is.
  std::uint32_t notes = has_own_headers(video.syntax) ? kEntryUnchecked : 0U;
  if (headers_travel(video)) notes |= kHeadersUnchecked;
  // Muxers that are given a bare stream write its times in decoding order.
  if ((video.first_state.sequence.may_reorder || headers_travel(video)) &&
      std::ranges::is_sorted(table.packets, {}, &PacketEntry::timestamp)) {
    notes |= kOrderUnchecked;
  }
  for (Gop& gop : table.gops) gop.notes = notes;
  table.gops.front().notes &= kOrderUnchecked;
}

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

std::uint32_t GopInspection::check_entry(std::size_t gop, Call& call) const {
  if ((known_.notes_on(gop) & kEntryUnchecked) != 0) {
    call.check();
    PacketInspector inspector(video_.syntax, video_.first_headers);
    const PacketFacts facts = inspect_start(inspector, table_.gops[gop].packet, call);
    known_.learn(gop,
                 (facts.entry ? 0U : kFalseEntry) |
                     (facts.sets_state || facts.closed ? kSetsHeaders : 0U) |
                     (is_self_contained(facts, video_) ? kSelfContained : 0U),
                 kEntryUnchecked);
  }
  return known_.notes_on(gop);
}

std::size_t GopInspection::true_gop_until(std::size_t gop, Call& call) const {
  while (!is_true(gop, call)) --gop;
  return gop;
}

void GopInspection::distrust(std::size_t gop, Call& call) const {
  known_.learn(gop, kFalseEntry);
  static_cast<void>(true_gop_until(gop, call));
}

const Headers& GopInspection::known_headers(std::size_t gop) const {
  const Headers* learnt = known_.learnt_headers(gop);
  return learnt != nullptr ? *learnt : stated_headers(table_, table_.gops[gop], video_);
}

const Headers& GopInspection::headers_of(std::size_t gop, Call& call) const {
  if (gop == 0) return video_.initial_headers;
  std::size_t from = gop;
  while ((known_.notes_on(from) & kHeadersUnchecked) != 0 && from > 0 &&
         (check_entry(from, call) & kSelfContained) == 0) {
    --from;
  }
  if (from == gop) return known_headers(gop);
  PacketInspector inspector(video_.syntax, known_headers(from));
  for (; from < gop; ++from) {
    if ((check_entry(from, call) & kSetsHeaders) != 0) {
      inspect_start(inspector, table_.gops[from].packet, call);
    }
    known_.learn_headers(from + 1, inspector.headers());
  }
  return known_headers(gop);
}

ByteExtent GopInspection::bytes_to_check_order(std::size_t gop) const {
  if (order_is_known(gop)) return {};
  const PacketEntry& last = table_.packets[end_of_reordering(table_, gop) - 1];
  return {table_.packets[table_.gops[gop].packet].offset, last.offset + last.size};
}

bool GopInspection::is_in_order(std::size_t gop, Call& call, PacketNumber most_packets) const {
  if (order_is_known(gop)) return true;
  // At a false keyframe, a picture may be shown before one that precedes it.
  const PacketNumber first = std::max(table_.gops[true_gop_until(gop, call)].packet,
                                      table_.gops[gop].packet - kLongestRunOfB);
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
  known_.learn(gop, 0, kOrderUnchecked);
  return true;
}

}  // namespace surereel::detail
