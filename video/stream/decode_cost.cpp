#include "stream/decode_cost.h"

#include <algorithm>
#include <map>
#include <memory>

#include "plan/pruning.h"
#include "stream/packet_feed.h"

namespace surereel::detail {
namespace {

class PrunedCost {
 public:
  PrunedCost(const StreamIndex& index, Call& call)
      : table_(index.table()), feed_(index.source(), table_), call_(call) {}

  std::int64_t of(std::span<const FrameNumber> frames) {
    // Callers work forwards through the stream.
    gops_.erase(gops_.begin(), gops_.lower_bound(table_.gop_of(frames.front())));
    std::int64_t total = 0;
    while (!frames.empty()) {
      const std::size_t gop = table_.gop_of(frames.front());
      const auto end = std::ranges::partition_point(
          frames, [&](FrameNumber frame) { return table_.gop_of(frame) == gop; });
      total += in_gop(gop, {frames.begin(), end});
      frames = {end, frames.end()};
    }
    call_.check();
    return total;
  }

 private:
  struct Known {
    av1::ReferenceReader reader;
    std::vector<PacketReferences> packets;
  };

  std::int64_t in_gop(std::size_t gop, std::span<const FrameNumber> frames) {
    const PacketNumber first = table_.gops[gop].packet;
    std::vector<bool> wanted;
    for (const FrameNumber frame : frames) {
      const std::size_t place = std::max(table_.packet_of[frame] - first, 0);
      wanted.resize(std::max(wanted.size(), place + 1));
      wanted[place] = true;
    }
    const PacketNumber last = first + static_cast<PacketNumber>(wanted.size()) - 1;
    auto& [reader, packets] = gops_[gop];
    for (auto next = first + static_cast<PacketNumber>(packets.size()); next <= last; ++next) {
      packets.push_back(reader.read(bytes_of(feed_.get(next, call_))));
    }
    std::int64_t count = 0;
    for (const Needed& needed : prune(std::span(packets).first(wanted.size()), wanted, 0)) {
      count += std::max<std::int64_t>(needed.frames.count(), needed.whole ? 1 : 0);
    }
    return count;
  }

  const FrameTable& table_;
  PacketFeed feed_;
  Call& call_;
  std::map<std::size_t, Known> gops_;
};

}  // namespace

DecodeCost pruned_cost(const StreamIndex& index, Call& call) {
  if (!is_pruned(index)) return {};
  return [cost = std::make_shared<PrunedCost>(index, call)](std::span<const FrameNumber> frames) {
    return cost->of(frames);
  };
}

}  // namespace surereel::detail
