#include "bitstream/orientation.h"

namespace surereel::detail {

Orientation read_sei_orientation(ByteSpan payload) {
  BitReader bits(payload);
  if (bits.flag()) return {};  // display_orientation_cancel_flag
  const bool across = bits.flag();
  const bool down = bits.flag();
  const int turns = static_cast<int>((bits.read(16) + 0x2000) >> 14U) + (down ? 2 : 0);
  // The message flips first, and a mirror reverses a turn.
  return {(across != down ? 8 - turns : turns) % 4, across != down};
}

}  // namespace surereel::detail
