// Note: pruning
//
// An AV1 frame names the slots that it reads, and those that it refreshes. Going backwards from the
// wanted frames, one is needed only if it refreshes a slot that a needed frame then reads. If A
// refreshes slot 0, B slot 1, and the wanted C reads only slot 0, then B is never decoded.
//
// Invariant: each frame that is sent finds, in every slot that it reads, what a full decode would.

#include "plan/pruning.h"

namespace surereel::detail {

std::vector<Needed> prune(std::span<const PacketReferences> packets,
                          const std::vector<bool>& wanted, Slots kept) {
  std::vector<Needed> needed(packets.size());
  // Going backwards, these are the slots whose present pictures will be read.
  Slots live = kept;
  // A packet that was not understood may need anything since its keyframe.
  bool in_doubt = false;
  for (std::size_t place = packets.size(); place-- > 0;) {
    const std::vector<CodedFrame>& frames = packets[place].frames;
    Needed& own = needed[place];
    in_doubt = in_doubt || frames.empty();
    own.whole = in_doubt || packets[place].sets_state;
    for (std::size_t at = frames.size(); at-- > 0;) {
      const CodedFrame& frame = frames[at];
      const bool is_wanted = wanted[place] && at + 1 == frames.size();
      if (!own.whole && !is_wanted && (frame.refreshes & live) == 0) continue;
      own.frames.set(at);
      live = (live & ~frame.refreshes) | frame.reads;
      if (frame.refreshes == kAllSlots && frame.reads == 0) in_doubt = false;
    }
    if (frames.empty()) live = kAllSlots;
  }
  return needed;
}

}  // namespace surereel::detail
