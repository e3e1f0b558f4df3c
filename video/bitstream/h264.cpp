// Pictures are counted and ordered as in ITU-T H.264, clauses 7.4.3 and 8.2.1.

#include <algorithm>
#include <numeric>
#include <utility>

#include "bitstream/order_count.h"
#include "bitstream/sei.h"
#include "bitstream/syntax.h"

namespace surereel::detail {
namespace {

enum H264Unit : std::uint8_t { kSlice = 1, kIdrSlice = 5, kSei = 6, kSps = 7, kPps = 8 };

/// Order type 1. Unsigned, since a damaged header may overflow it.
std::int64_t order_in_cycle(const h264::Slice& slice, std::int64_t frames) {
  const std::vector<std::int64_t>& cycle = slice.sps->order_cycle;
  const auto sum = [&](std::int64_t count) {
    return static_cast<std::uint64_t>(
        std::accumulate(cycle.begin(), cycle.begin() + count, std::int64_t{0}));
  };
  const std::int64_t passed = std::max<std::int64_t>(frames - (slice.reference ? 0 : 1), 0);
  const std::int64_t size = std::ssize(cycle);
  const std::uint64_t expected = size == 0 ? 0 : passed / size * sum(size) + sum(passed % size);
  return static_cast<std::int32_t>(expected + slice.order_field +
                                   (slice.reference ? 0 : slice.sps->non_reference_offset));
}

/// That is no fault in itself, since some encoders understate their reordering.
bool comes_too_late(std::int64_t order, std::span<const std::int64_t> earlier,
                    const h264::Sps& sps) {
  const std::int64_t orders_per_frame = sps.facts.may_have_fields ? 2 : 1;
  return sps.most_reordered &&
         reorders_beyond(*sps.most_reordered * orders_per_frame, order, earlier);
}

}  // namespace

int H264Reader::read_record(ByteSpan record) {
  if (record.size() < 7) return 4;
  ByteSpan rest = record.subspan(5);
  for (const bool sequence : {true, false}) {
    if (rest.empty()) break;
    unsigned count = rest[0] & (sequence ? 0x1FU : 0xFFU);
    for (rest = rest.subspan(1); count > 0 && rest.size() > 2; --count) {
      const std::size_t size = std::min<std::size_t>(big_endian(rest.first(2)), rest.size() - 2);
      const ByteSpan unit = rest.subspan(2, size);
      if (size > 0) static_cast<void>(sequence ? sets_.read_sps(unit) : sets_.read_pps(unit));
      rest = rest.subspan(2 + size);
    }
  }
  return (record[4] & 3) + 1;
}

std::int64_t H264Reader::order_of(const h264::Slice& slice) {
  const h264::Sps& sps = *slice.sps;
  frames_ += (slice.frame_num - std::exchange(last_frame_num_, slice.frame_num)) &
             ((std::int64_t{1} << sps.frame_num_bits) - 1);
  if (sps.order_type == 1) return order_in_cycle(slice, frames_);
  if (sps.order_type == 2) return slice.idr ? 0 : highest_order_ + 1;
  const std::int64_t order = order_near(reference_order_, slice.order_field, sps.order_bits);
  if (slice.reference) reference_order_ = order;
  return order;
}

bool H264Reader::follow(const h264::Slice& slice, bool recovers, PacketFacts& facts) {
  if (slice.redundant) return false;
  const bool partner = slice.field && lone_field_ == !slice.bottom &&
                       slice.frame_num == last_frame_num_ && !slice.idr;
  lone_field_ = slice.field && !partner ? std::optional(slice.bottom) : std::nullopt;
  if (slice.idr) frames_ = last_frame_num_ = reference_order_ = 0;
  const std::int64_t order = order_of(slice);
  const bool running = reference_frame_num_ && !slice.idr && !partner;
  const std::int64_t before = reference_frame_num_.value_or(0);
  const std::int64_t mask = (std::int64_t{1} << slice.sps->frame_num_bits) - 1;
  const std::int64_t step = (slice.frame_num - before) & mask;
  const bool gap = running && step > 1 && !slice.sps->gaps_allowed;
  const bool rises = order > highest_order_ || slice.resets_counts;
  // A count that falls or stands still has been set back by an IDR picture that is gone, unless it
  // has wrapped around. FFmpeg would shuffle the pictures after that with those before.
  const bool wrapped = step == 2 && (slice.bidirectional || rises);
  // Some encoders leave it at 0 for ever, which it never is just after an IDR picture.
  const bool stands = running && step == 0 && !slice.field && !slice.bidirectional &&
                      (slice.frame_num != 0 || (!rises && order != highest_order_));
  // Where that count happens to fit, the order still shows the loss if it comes round again.
  const bool repeats = running && !slice.field && !slice.resets_counts && order != 0 &&
                       std::ranges::count(recent_orders_, order) > 0;
  // After a gap, only a B-picture may come before those that were intact.
  const bool runs_back =
      running && !slice.resets_counts &&
      (order < least_order_ || ((gap || broken_) && !rises && !slice.bidirectional));
  const std::size_t shape = slice.sps->facts.shape;
  const bool reshaped = std::exchange(shape_, shape) != shape && running;
  const bool idr_gone =
      stands || repeats || runs_back || reshaped || (gap && slice.frame_num < before && !wrapped);
  const bool restarts = recovers ? running && (gap || !rises || broken_ || reshaped) : idr_gone;
  facts.restarts = facts.restarts || restarts;
  // Its parameter sets forbid it, so they are another clip's: order type 2 has no place for two
  // pictures in a row that are not references.
  const bool unreferenced = !slice.reference && !partner;
  const bool follows_unreferenced = std::exchange(last_unreferenced_, unreferenced);
  const bool misfits = (slice.predicted && slice.sps->intra_only && !partner) ||
                       (slice.sps->order_type == 2 && unreferenced && follows_unreferenced);
  facts.lacks_reference = facts.lacks_reference || misfits || ((gap || idr_gone) && !recovers);
  if (slice.reference || step > 1) {
    reference_frame_num_ = (slice.frame_num - (slice.reference ? 0 : 1)) & mask;
  }
  // A leading picture comes before its own entry, but never before an earlier one.
  if (recovers && running) least_order_ = entry_order_;
  // Once it has made up references, FFmpeg may drop the pictures of even an intact open GOP.
  if (recovers || slice.idr) entry_order_ = order;
  broken_ = !recovers && !slice.idr && (broken_ || (facts.lacks_reference && order > entry_order_));
  // After a gap the orders may be noise. Once one has risen, none may renumber the pictures before.
  if (broken_ && rises) least_order_ = highest_order_;
  const bool new_period = slice.idr || slice.resets_counts || restarts;
  const std::int64_t shown_at = slice.resets_counts ? 0 : order;
  if (slice.resets_counts) reference_frame_num_ = frames_ = last_frame_num_ = reference_order_ = 0;
  period_ += new_period ? 1 : 0;
  if (new_period || (!running && !partner)) highest_order_ = shown_at;
  highest_order_ = std::max(highest_order_, shown_at);
  if (new_period || (!running && !partner)) entry_order_ = shown_at;
  if (new_period) recent_orders_.clear();
  if (new_period) least_order_.reset();
  facts.late = facts.late || (!partner && comes_too_late(shown_at, recent_orders_, *slice.sps));
  if (recent_orders_.size() == kMostHeld) recent_orders_.erase(recent_orders_.begin());
  recent_orders_.push_back(shown_at);
  if (!partner && !facts.rank) facts.rank = rank_in(period_, shown_at);
  return !partner;
}

void H264Reader::follow_refresh(const h264::Slice& slice,
                                std::optional<std::int64_t> frames_to_refresh, PacketFacts& facts) {
  const std::int64_t mask = (std::int64_t{1} << slice.sps->frame_num_bits) - 1;
  if (slice.idr || facts.restarts) refresh_end_.reset();
  refresh_broken_ = refresh_broken_ || facts.lacks_reference;
  // Of two that overlap, the one that ends first counts.
  if (frames_to_refresh &&
      (!refresh_end_ || ((*refresh_end_ - slice.frame_num) & mask) >= *frames_to_refresh)) {
    refresh_end_ = (slice.frame_num + *frames_to_refresh) & mask;
    refresh_broken_ = false;
  }
  if (!slice.reference || refresh_end_ != slice.frame_num) return;
  refresh_end_.reset();
  facts.refreshed = true;
  facts.lacks_reference = facts.lacks_reference || refresh_broken_;
}

PacketFacts H264Reader::read(std::span<const Unit> units, StreamState& state) {
  PacketFacts facts{.disposable = true};
  SeiMessages messages;
  int coded = 0;
  bool intra = true;
  bool has_sps = false;
  for (const Unit& unit : units) {
    const unsigned type = unit.body[0] & 0x1FU;
    if (type == kSlice || type == kIdrSlice) {
      BitReader bits(unit.body.subspan(1));
      const bool first = bits.golomb() == 0;  // first_mb_in_slice
      coded += first ? 1 : 0;
      // The second field of a keyframe may be predicted from the first.
      intra = intra && (bits.golomb() % 5 == 2 || coded > 1);
      facts.disposable = facts.disposable && (unit.body[0] & 0x60U) == 0;
      if (!first) continue;
      const std::optional<h264::Slice> slice = sets_.read_slice(unit.body);
      if (slice) state.sequence = slice->sps->facts;
      state.field_coded = slice && (slice->field || slice->sps->adaptive_fields);
      const bool recovers = messages.recovers && intra && coded == 1;
      facts.pictures += !slice || follow(*slice, recovers, facts) ? 1 : 0;
      if (!slice) continue;
      if (coded == 1) follow_refresh(*slice, messages.frames_to_refresh, facts);
      facts.closed = facts.closed || slice->idr;
      facts.leaves_residue = facts.leaves_residue || !slice->cabac;
    } else if (type == kSei) {
      if (messages.read(unit.body.subspan(1)))
        state.keep({HeaderKind::Signature, 0}, unit.framed, facts);
    } else if (type == kSps || type == kPps) {
      const auto number = type == kSps ? sets_.read_sps(unit.body) : sets_.read_pps(unit.body);
      const HeaderKind kind = type == kSps ? HeaderKind::Sequence : HeaderKind::Picture;
      state.keep({kind, number.value_or(-1)}, unit.framed, facts);
      has_sps = has_sps || type == kSps;
      facts.has_headers = facts.has_headers || (has_sps && type == kPps);
    } else if (type > kSlice && type < kIdrSlice) {
      facts.irregular = true;  // data partitioning
    }
  }
  facts.first_field = facts.pictures > 0 && lone_field_.has_value();
  facts.second_field = facts.pictures == 0 && coded > 0;
  facts.entry = facts.rank && (facts.closed || (messages.recovers && intra));
  // A gap shows only in the first picture after it, and harms all that follow.
  facts.disposable = facts.disposable && !facts.lacks_reference;
  messages.apply(state, facts);
  return facts;
}

}  // namespace surereel::detail
