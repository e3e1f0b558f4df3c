#include "bitstream/inspector.h"

#include <algorithm>
#include <utility>

#include "bitstream/order_count.h"
#include "bitstream/picture_file.h"

namespace surereel::detail {

PacketInspector::PacketInspector(Syntax syntax, const Headers& headers, Size size)
    : syntax_(syntax), size_(size) {
  state_.sequence.may_reorder = state_.sequence.may_have_fields =
      has_units(syntax) || syntax == Syntax::Opaque;
  replace_record(bytes_of(headers.record));
  if (!headers.units.empty()) static_cast<void>(read(bytes_of(headers.units), false));
  state_.transfer = headers.transfer;
}

void PacketInspector::replace_record(ByteSpan record) {
  const bool start_codes = record.size() < 4 || big_endian(record.first(3)) <= 1;
  record_ = text_of(record);
  if (has_nal_units(syntax_) && !start_codes) {
    // Only an encoder's signature outlasts the parameter sets.
    std::erase_if(state_.units,
                  [](auto& unit) { return unit.first.first != HeaderKind::Signature; });
    length_size_ = syntax_ == Syntax::H264 ? h264_.read_record(record) : hevc_.read_record(record);
  } else if (has_units(syntax_)) {
    // Such a record is only the first headers, and must not outlive them.
    length_size_ = 0;
    if (read_units(record).has_headers) record_.clear();
  }
}

Headers PacketInspector::headers() const {
  Headers headers{record_, {}, state_.transfer};
  for (const auto& [place, unit] : state_.units) headers.units += unit;
  return headers;
}

PacketFacts PacketInspector::read_units(ByteSpan packet) {
  bool intact = true;
  const std::vector<Unit> units = split_units(packet, length_size_, intact);
  PacketFacts facts = syntax_ == Syntax::H264    ? h264_.read(units, state_)
                      : syntax_ == Syntax::Hevc  ? hevc_.read(units, state_)
                      : syntax_ == Syntax::Mpeg2 ? mpeg2_.read(units, state_)
                                                 : mpeg4_.read(units, state_);
  facts.mangled = !intact || (units.empty() && facts.payload.empty());
  // It was most likely meant to be one picture, which is then lost.
  if (facts.mangled) facts.pictures = std::max(facts.pictures, 1);
  facts.irregular = facts.irregular || facts.first_field || (facts.pictures == 0 && !facts.repeats);
  facts.entry = facts.entry && !facts.mangled;
  return facts;
}

PacketFacts PacketInspector::read(ByteSpan packet, bool flagged_key) {
  if (has_units(syntax_)) return read_units(packet);
  if (syntax_ == Syntax::Jpeg || syntax_ == Syntax::Opaque) {
    state_.orientation = read_exif_orientation(packet);
  }
  if (syntax_ == Syntax::Opaque) return {.pictures = 1, .entry = flagged_key, .irregular = true};
  PacketFacts facts = syntax_ == Syntax::Vp8   ? inspect_vp8(packet)
                      : syntax_ == Syntax::Vp9 ? inspect_vp9(packet)
                      : syntax_ == Syntax::Av1 ? inspect_av1(packet, state_)
                      : syntax_ > Syntax::Independent
                          ? inspect_low_delay(syntax_, packet, size_)
                          : PacketFacts{.pictures = 1, .entry = flagged_key, .has_headers = true};
  facts.closed = facts.entry;
  facts.rank = packets_++;
  return facts;
}

PacketFacts PacketInspector::inspect(ByteSpan packet, bool flagged_key) {
  const std::uint8_t transfer = state_.transfer;
  PacketFacts facts = read(packet, flagged_key);
  if (facts.entry) {
    // FFmpeg keeps tags that a new header leaves out, and drops pictures at a change of size. At
    // an open entry a restart would cost the leading pictures, so there it takes a change of shape.
    const SequenceFacts& now = state_.sequence;
    const SequenceFacts before = std::exchange(entered_, now).value_or(now);
    period_ += before.shape != now.shape ? 1 : 0;
    facts.restarts =
        facts.restarts || before.shape != now.shape ||
        (facts.closed && (before.identity != now.identity || transfer != state_.transfer));
  }
  if (facts.rank) facts.rank = rank_in(period_, *facts.rank);
  if (!entered_ && facts.rank) entered_ = state_.sequence;
  facts.irregular = facts.irregular || facts.pictures > 1;
  facts.disposable = facts.disposable && facts.rank && !facts.irregular && !facts.mangled &&
                     !facts.sets_state && !facts.restarts && !facts.late && !facts.needs_past;
  return facts;
}

}  // namespace surereel::detail
