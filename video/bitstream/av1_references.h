#pragma once

#include <optional>
#include <vector>

#include "bitstream/av1_obu.h"

namespace surereel::detail {

/// A bit for each of a decoder's eight reference slots.
using Slots = std::uint8_t;
inline constexpr Slots kAllSlots = 0xFF;

/// One frame's OBUs, as a part of their packet. Whatever a frame takes from earlier ones, be it
/// pixels, motion, probabilities or film grain, it takes from the slots that it reads.
struct CodedFrame {
  std::size_t offset = 0;
  std::size_t size = 0;
  Slots reads = 0;
  Slots refreshes = 0;
};

struct PacketReferences {
  static constexpr std::size_t kMostFrames = 16;

  /// The last is shown, and no other. There are none if the packet was not understood.
  std::vector<CodedFrame> frames;
  /// It holds something that outlasts its frames, such as a sequence header.
  bool sets_state = false;
};

namespace av1 {

/// What a frame header needs of the sequence header.
struct Sequence {
  /// The value that leaves a choice to each frame.
  static constexpr int kSelect = 2;

  int order_hint_bits = 0;
  int force_screen_content_tools = kSelect;
  int force_integer_mv = kSelect;
};

/// Reads the packets of a stream in order, from a keyframe on. It is safe on any bytes. After a
/// packet that it does not fully understand, it understands none until the next keyframe.
class ReferenceReader {
 public:
  [[nodiscard]] PacketReferences read(ByteSpan packet);

 private:
  [[nodiscard]] bool read_into(ByteSpan packet, PacketReferences& references);

  std::optional<Sequence> sequence_;
  bool awaits_key_ = true;
};

}  // namespace av1
}  // namespace surereel::detail
