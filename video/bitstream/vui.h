#pragma once

#include <array>

#include "bitstream/packet_facts.h"

namespace surereel::detail {

/// Reads the start of a VUI, which annex E of ITU-T H.264 and H.265 give alike. Returns the range
/// and the three colour tags as one number, which is 0 if it states none of them.
inline std::uint64_t read_vui(BitReader& bits, SequenceFacts& facts) {
  constexpr std::uint64_t kExtendedAspect = 255;
  constexpr auto kAspects = std::to_array<PixelAspect>({{0, 0},
                                                        {1, 1},
                                                        {12, 11},
                                                        {10, 11},
                                                        {16, 11},
                                                        {40, 33},
                                                        {24, 11},
                                                        {20, 11},
                                                        {32, 11},
                                                        {80, 33},
                                                        {18, 11},
                                                        {15, 11},
                                                        {64, 33},
                                                        {160, 99},
                                                        {4, 3},
                                                        {3, 2},
                                                        {2, 1}});
  const std::uint64_t aspect = bits.flag() ? bits.read(8) : 0;
  if (aspect == kExtendedAspect) {
    facts.pixel_aspect = {static_cast<int>(bits.read(16)), static_cast<int>(bits.read(16))};
  } else if (aspect < kAspects.size()) {
    facts.pixel_aspect = kAspects.at(aspect);
  }
  if (bits.flag()) bits.skip(1);  // the overscan
  if (!bits.flag()) return 0;
  bits.skip(3);
  const std::uint64_t range = 1 + bits.read(1);
  const std::uint64_t tags = bits.flag() ? bits.read(24) : 0;
  facts.matrix = static_cast<std::uint8_t>(tags);
  return range + 4 * tags;
}

}  // namespace surereel::detail
