#pragma once

#include <bitset>
#include <span>
#include <vector>

#include "bitstream/av1_references.h"

// Only AV1 is pruned: with the default settings of x264, x265 and VP9, a frame depends on every
// reference before it, and H.264 and HEVC decoders take a reference that was left out for damage.
namespace surereel::detail {

/// What a decoder must be sent of one packet.
struct Needed {
  /// By their places in it.
  std::bitset<PacketReferences::kMostFrames> frames{};
  /// All its bytes, whatever they are.
  bool whole = false;
};

/// The closure of references, for consecutive packets of which some have `wanted` pictures. The
/// slots that are `kept` end up as they would with nothing left out; the others may hold anything.
[[nodiscard]] std::vector<Needed> prune(std::span<const PacketReferences> packets,
                                        const std::vector<bool>& wanted, Slots kept);

}  // namespace surereel::detail
