#include <algorithm>
#include <set>

#include "base/limits.h"
#include "index/table_builder.h"
#include "stream/tables.h"

namespace surereel::detail {
namespace {

/// Gives each packet a rank by the bitstream's own account of the display order.
class DisplayOrder {
 public:
  explicit DisplayOrder(const VideoParameters& coding) : syntax_(coding.syntax), parser_(coding) {}

  /// Empty unless the packet is one frame at most, and not half of one.
  std::optional<std::int64_t> rank(const AVPacket& packet, const PacketFacts& facts) {
    constexpr std::int64_t kPeriod = std::int64_t{1} << 33;
    if (syntax_ != Syntax::H264 && syntax_ != Syntax::Hevc) {
      if (facts.pictures > 1) return std::nullopt;
      base_ += facts.bidirectional ? 0 : 2;
      return base_ - (facts.bidirectional ? 1 : 0);
    }
    parser_.parse(packet);
    if (facts.pictures != (parser_.is_field() ? 2 : 1)) return std::nullopt;
    base_ += facts.resets_order ? kPeriod : 0;
    return base_ + parser_.order_count();
  }

 private:
  Syntax syntax_;
  HeaderParser parser_;
  std::int64_t base_ = 0;
};

/// FileWarnings a key that relies on headers from the middle of the stream, which a seek would
/// miss.
class HeaderWatch {
 public:
  bool is_sound(const PacketFacts& facts) {
    const bool first = !std::exchange(started_, true);
    if (facts.entry && changed_ && !facts.self_sufficient) return false;
    for (const ByteSpan header : facts.headers) {
      std::string bytes(header.begin(), header.end());
      if (first) {
        initial_.insert(std::move(bytes));
      } else if (!initial_.contains(bytes)) {
        changed_ = true;
      }
    }
    return true;
  }

 private:
  std::set<std::string> initial_;
  bool started_ = false;
  bool changed_ = false;
};

/// Whether a packet changes its decoder for good, so that later ones depend on it.
bool carries_state(const AVPacket& packet) {
  return av_packet_get_side_data(&packet, AV_PKT_DATA_NEW_EXTRADATA, nullptr) != nullptr ||
         av_packet_get_side_data(&packet, AV_PKT_DATA_PALETTE, nullptr) != nullptr ||
         av_packet_get_side_data(&packet, AV_PKT_DATA_PARAM_CHANGE, nullptr) != nullptr;
}

bool order_agrees(const FrameTable& table, const std::vector<std::int64_t>& ranks) {
  return std::ranges::adjacent_find(table.packet_of, [&](PacketNumber left, PacketNumber right) {
           return std::pair(ranks[left], left) > std::pair(ranks[right], right);
         }) == table.packet_of.end();
}

}  // namespace

std::optional<FrameTable> table_from_scan(av::Demuxer& demuxer, const VideoParameters& coding,
                                          Call& call) {
  PacketInspector inspector = coding.inspector();
  DisplayOrder order(coding);
  HeaderWatch headers;
  std::vector<PacketEntry> packets;
  std::vector<PacketRole> roles;
  std::vector<std::int64_t> ranks;
  std::int64_t last_duration = 0;
  for (const av::PacketPtr packet = av::make_packet(); demuxer.read(*packet, call); call.check()) {
    check_index_limit(call.source(), demuxer.packets_given());
    const PacketFacts facts = inspect(inspector, *packet);
    const std::optional<std::int64_t> rank = order.rank(*packet, facts);
    if (facts.irregular || !rank || packet->pts == AV_NOPTS_VALUE || carries_state(*packet) ||
        !headers.is_sound(facts)) {
      return std::nullopt;
    }
    packets.push_back(entry_of(*packet));
    roles.push_back({facts.entry && (has_flag(*packet, AV_PKT_FLAG_KEY) || roles.empty()),
                     facts.pictures > 0 && !has_flag(*packet, AV_PKT_FLAG_DISCARD)});
    ranks.push_back(*rank);
    last_duration = packet->duration;
  }
  auto table = table_from_times(std::move(packets), roles, coding.time_base, last_duration);
  if (!table || !order_agrees(*table, ranks)) return std::nullopt;
  table->truncated = demuxer.truncated();
  return table;
}

}  // namespace surereel::detail
