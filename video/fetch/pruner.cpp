#include "fetch/pruner.h"

#include <string>
#include <utility>

#include "av/codec_context.h"
#include "av/video_parameters.h"

namespace surereel::detail {
namespace {

/// A longer run is pruned a stretch at a time, and each leaves every slot right for the next.
constexpr std::size_t kMostPacketsAhead = 512;
constexpr std::int64_t kMostBytesAhead = std::int64_t{16} << 20;

}  // namespace

const AVPacket* Pruner::get(PacketNumber number, const Plan& plan, Call& call) {
  if (ahead_.empty()) {
    const AVPacket& packet = plan.read(number);
    if (number >= plan.last || plan.is_wanted(number)) {
      static_cast<void>(reader_.read(bytes_of(packet)));
      return &packet;
    }
    read_ahead(number, packet, plan, call);
  }
  given_ = std::move(ahead_.front());
  ahead_.pop_front();
  return given_.get();
}

void Pruner::read_ahead(PacketNumber first, const AVPacket& packet, const Plan& plan, Call& call) {
  std::vector<PacketReferences> references;
  std::vector<bool> wanted;
  std::int64_t bytes = 0;
  PacketNumber number = first;
  for (; number <= plan.last && ahead_.size() < kMostPacketsAhead && bytes < kMostBytesAhead;
       ++number, call.check()) {
    const AVPacket& next = number == first ? packet : plan.read(number);
    av::copy_packet(next, {}, *ahead_.emplace_back(av::make_packet()));
    PacketReferences& own = references.emplace_back(reader_.read(bytes_of(next)));
    own.sets_state =
        own.sets_state || next.side_data_elems > 0 || has_flag(next, AV_PKT_FLAG_CORRUPT);
    wanted.push_back(plan.is_wanted(number));
    bytes += next.size;
  }
  // So that no hidden frame is left waiting for a packet to go with.
  wanted.back() = true;
  lacks_references_ = number > plan.last && !plan.goes_on;
  const std::vector<Needed> needed = prune(references, wanted, lacks_references_ ? 0 : kAllSlots);

  // Hidden frames go with the next that is shown, since decoders expect a picture from each packet.
  std::string waiting;
  for (std::size_t place = 0; place < needed.size(); ++place) {
    const av::PacketPtr own = std::move(ahead_[place]);
    const std::vector<CodedFrame>& frames = references[place].frames;
    const bool whole = needed[place].whole || needed[place].frames.count() == frames.size();
    for (std::size_t at = 0; !whole && at < frames.size(); ++at) {
      if (!needed[place].frames[at]) continue;
      waiting += text_of(bytes_of(*own).subspan(frames[at].offset, frames[at].size));
    }
    if (!whole && !needed[place].frames[frames.size() - 1]) continue;
    if (!whole) own->size = 0;
    ahead_[place] = av::make_packet();
    av::copy_packet(*own, bytes_of(std::exchange(waiting, {})), *ahead_[place]);
  }
}

}  // namespace surereel::detail
