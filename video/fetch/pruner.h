#pragma once

#include <deque>
#include <functional>

#include "av/handles.h"
#include "base/call.h"
#include "index/frame_table.h"
#include "plan/pruning.h"

namespace surereel::detail {

/// Cuts the AV1 packets of one run down to the frames that the wanted ones need. It reads ahead to
/// learn which those are.
class Pruner {
 public:
  struct Plan {
    /// Gives packets by their numbers, in order.
    std::function<const AVPacket&(PacketNumber)> read;
    std::function<bool(PacketNumber)> is_wanted;
    /// The last that is wanted.
    PacketNumber last = 0;
    /// The decoder must be left as if it had been sent everything.
    bool goes_on = false;
  };

  /// Asked for every packet of the run in turn. It gives one with exactly that packet's picture,
  /// which stays valid until the next call, or null if there is nothing to send yet.
  [[nodiscard]] const AVPacket* get(PacketNumber number, const Plan& plan, Call& call);
  /// If not, its decoder lacks references, and would give wrong pictures without a word.
  [[nodiscard]] bool can_go_on() const { return !lacks_references_ && ahead_.empty(); }

 private:
  void read_ahead(PacketNumber first, const AVPacket& packet, const Plan& plan, Call& call);

  av1::ReferenceReader reader_;
  /// Null for those that are left out.
  std::deque<av::PacketPtr> ahead_;
  av::PacketPtr given_;
  bool lacks_references_ = false;
};

}  // namespace surereel::detail
