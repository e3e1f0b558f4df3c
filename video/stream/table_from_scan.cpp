#include <algorithm>
#include <array>

#include "base/limits.h"
#include "index/frame_clock.h"
#include "index/table_builder.h"
#include "stream/packet_framing.h"
#include "stream/tables.h"

namespace surereel::detail {
namespace {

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

std::optional<FrameTable> table_from_scan(av::Demuxer& demuxer, const VideoParameters& video,
                                          Call& call) {
  PacketInspector inspector(video.syntax, video.initial_headers);
  HeaderList headers;
  std::vector<PacketEntry> packets;
  std::vector<PacketRole> roles;
  std::vector<std::int64_t> ranks;
  std::array<std::int64_t, 2> last_durations{};
  for (const av::PacketPtr packet = av::make_packet(); demuxer.read(*packet, call); call.check()) {
    check_index_limit(call.source(), demuxer.packets_given());
    const PacketFacts facts = inspect(inspector, *packet);
    if (facts.irregular || facts.late || !facts.rank || packet->pts == AV_NOPTS_VALUE ||
        carries_state(*packet)) {
      return std::nullopt;
    }
    // Damage that only the demuxer knows of would go unseen when the packet is read by its offset.
    if (has_flag(*packet, AV_PKT_FLAG_CORRUPT) &&
        framing_in(demuxer.container()) != Framing::Unknown) {
      return std::nullopt;
    }
    const bool key = facts.entry && (has_flag(*packet, AV_PKT_FLAG_KEY) || roles.empty());
    packets.push_back(entry_of(*packet));
    roles.push_back({key, facts.pictures > 0 && !has_flag(*packet, AV_PKT_FLAG_DISCARD),
                     key ? headers.number_of(inspector.headers()) : 0});
    ranks.push_back(*facts.rank);
    last_durations = {last_durations[1], packet->duration};
  }
  auto table = table_from_times(std::move(packets), roles, video.time_base);
  if (!table || !order_agrees(*table, ranks)) return std::nullopt;
  set_end_time(*table, to_seconds(last_durations[1], video.time_base),
               last_durations[0] == last_durations[1]);
  table->headers = headers.later_ones();
  table->truncated = demuxer.truncated();
  return table;
}

}  // namespace surereel::detail
