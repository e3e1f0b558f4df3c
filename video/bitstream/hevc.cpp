// Pictures are ordered, and their references followed, as in ITU-T H.265, clause 8.3.

#include <algorithm>
#include <map>
#include <utility>

#include "bitstream/order_count.h"
#include "bitstream/sei.h"
#include "bitstream/syntax.h"

namespace surereel::detail {

int HevcReader::read_record(ByteSpan record) {
  constexpr std::size_t kArrays = 23;
  if (record.size() < kArrays) return 4;
  for (ByteSpan rest = record.subspan(kArrays); rest.size() >= 3;) {
    std::uint64_t count = big_endian(rest.subspan(1, 2));
    for (rest = rest.subspan(3); count > 0 && rest.size() >= 2; --count) {
      const std::size_t size = std::min<std::size_t>(big_endian(rest.first(2)), rest.size() - 2);
      const ByteSpan unit = rest.subspan(2, size);
      const hevc::UnitHeader header(unit);
      if (header.base_layer && header.type == hevc::kSps) sets_.read_sps(unit);
      if (header.base_layer && header.type == hevc::kPps) sets_.read_pps(unit);
      rest = rest.subspan(2 + size);
    }
  }
  return (record[21] & 3) + 1;
}

bool HevcReader::comes_too_late(std::int64_t order, const hevc::Sps& sps) const {
  return reorders_beyond(sps.most_reordered, rank_in(period_, order), recent_);
}

void HevcReader::follow(const hevc::Slice& slice, PacketFacts& facts) {
  const hevc::UnitHeader& unit = slice.unit;
  const int bits = slice.sps->order_bits;
  const bool leading = unit.type >= hevc::kFirstLeading && unit.type <= hevc::kLastLeading;
  std::int64_t order = unit.is_idr() ? 0 : order_near(base_order_, slice.order_low_bits, bits);
  std::vector<std::int64_t> kept;
  bool lacks_any = false;
  bool lacks_used = false;
  const auto look_for = [&](std::int64_t wanted, std::int64_t mask, bool used) {
    const auto found = std::ranges::find_if(
        held_, [&](std::int64_t each) { return ((each ^ wanted) & mask) == 0; });
    if (found != held_.end()) return kept.push_back(*found);
    lacks_any = true;
    lacks_used = lacks_used || used;
  };
  for (const auto [delta, used] : slice.short_term) look_for(order + delta, -1, used);
  for (const auto [low, used] : slice.long_term) look_for(low, (1 << bits) - 1, used);

  const auto reaches = [&](std::int64_t each) { return each >= order; };
  const bool ended = std::exchange(sequence_ended_, false);
  const bool closed = unit.is_entry() && (unit.type != hevc::kCra || ended);
  bool restarts = ended;
  if (closed) {
    // Draining gives the pictures that these would have a decoder drop.
    restarts = restarts || !unit.is_idr() || slice.discards_earlier;
  } else if (unit.is_entry()) {
    // At a second edit FFmpeg would refuse pictures whose counts it has seen. After a start between
    // entries, 7.1 would predict this one's leading pictures from grey.
    restarts = !held_.empty() && (!saw_entry_ || lacks_any || std::ranges::any_of(held_, reaches));
  } else if (!held_.empty() && !awaits_entry_) {
    // The count has been set back, by an entry that is gone.
    restarts = restarts || std::ranges::count(held_, order) > 0 ||
               std::ranges::count(recent_, rank_in(period_, order)) > 0 ||
               (lacks_used && comes_too_late(order, *slice.sps)) ||
               (lacks_used && !leading && std::ranges::all_of(held_, reaches));
  }
  saw_entry_ = saw_entry_ || unit.is_entry();
  awaits_entry_ = !unit.is_entry() && (awaits_entry_ || restarts);
  if (closed || restarts) {
    ++period_;
    kept.clear();
    base_order_ = order = slice.order_low_bits;
  }
  if (unit.temporal_layer == 0 && !leading && !unit.is_leaf()) base_order_ = order;
  held_ = std::move(kept);
  held_.push_back(order);

  facts.restarts = facts.restarts || restarts;
  facts.lacks_reference = facts.lacks_reference || (!unit.is_entry() && (lacks_used || restarts));
  facts.disposable =
      facts.disposable && unit.is_leaf() && unit.temporal_layer == slice.sps->top_layer;
  if (facts.rank) return;
  facts.rank = rank_in(period_, order);
  facts.late = slice.shown && comes_too_late(order, *slice.sps);
  // Its parameter sets do not fit it, so they are most likely another clip's.
  facts.lacks_reference = facts.lacks_reference || facts.late;
  if (recent_.size() == kMostHeld) recent_.erase(recent_.begin());
  if (slice.shown) recent_.push_back(*facts.rank);
  facts.entry = unit.is_entry();
  facts.closed = closed;
}

PacketFacts HevcReader::read(std::span<const Unit> units, StreamState& state) {
  PacketFacts facts{.disposable = true};
  SeiMessages messages;
  bool has_sps = false;
  Size size{};
  std::map<StreamState::Place, ByteSpan> own_sets;
  const auto keep = [&](StreamState::Place place, const Unit& unit) {
    const ByteSpan own = own_sets.try_emplace(place, without_padding(unit.body)).first->second;
    if (!std::ranges::equal(own, without_padding(unit.body))) facts.replaces_own_headers = true;
    state.keep(place, unit.framed, facts);
  };
  for (const Unit& unit : units) {
    const hevc::UnitHeader header(unit.body);
    const int type = header.type;
    if (unit.body.size() < 2) continue;
    const ByteSpan payload = unit.body.subspan(2);
    if (!header.base_layer) {
      facts.disposable = false;  // FFmpeg gives the base layer alone
    } else if (type == hevc::kVps) {
      state.keep({HeaderKind::Video, BitReader(payload).read(4)}, unit.framed, facts);
    } else if (type == hevc::kSps) {
      keep({HeaderKind::Sequence, sets_.read_sps(unit.body).value_or(-1)}, unit);
      has_sps = true;
    } else if (type == hevc::kPps) {
      keep({HeaderKind::Picture, sets_.read_pps(unit.body).value_or(-1)}, unit);
      facts.has_headers = has_sps;
    } else if (type == hevc::kPrefixSei) {
      messages.read(payload);
    } else if (type == hevc::kSuffixSei && facts.rank) {
      SeiMessages suffix;
      suffix.read(payload);
      if (suffix.md5) facts.hash = PictureHash{size, *suffix.md5};
    } else if (type == hevc::kEndOfSequence || type == hevc::kEndOfBitstream) {
      sequence_ended_ = true;
      facts.disposable = false;
    } else if (type <= hevc::kCra && BitReader(payload).flag()) {  // the picture's first slice
      const std::optional<hevc::Slice> slice = sets_.read_slice(unit.body);
      facts.pictures += !slice || slice->shown ? 1 : 0;
      if (!slice) continue;
      state.sequence = slice->sps->facts;
      size = slice->sps->size;
      follow(*slice, facts);
    }
  }
  messages.apply(state, facts);
  // FFmpeg gives pictures with their grain, which the hash is without.
  if (state.grain || facts.pictures != 1) facts.hash.reset();
  return facts;
}

}  // namespace surereel::detail
