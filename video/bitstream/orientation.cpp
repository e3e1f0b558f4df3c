#include "bitstream/orientation.h"

#include <cmath>

namespace surereel::detail {

Orientation read_sei_orientation(ByteSpan payload) {
  BitReader bits(payload);
  if (bits.flag()) return {};  // display_orientation_cancel_flag
  const bool across = bits.flag();
  const bool down = bits.flag();
  const double quarters = static_cast<double>(bits.read(16)) / 0x4000;
  const int turns = static_cast<int>(std::lround(quarters)) + (down ? 2 : 0);
  // The message flips first, and a mirror reverses a turn.
  return {(across != down ? 8 - turns : turns) % 4, across != down,
          std::abs(quarters - std::round(quarters)) > kMostSlant};
}

}  // namespace surereel::detail
