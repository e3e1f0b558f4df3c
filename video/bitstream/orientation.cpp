#include "bitstream/orientation.h"

#include <array>

#include "bitstream/units.h"

namespace surereel::detail {
namespace {

Orientation read_tiff_orientation(ByteSpan tiff) {
  constexpr std::uint64_t kOrientationTag = 0x112;
  constexpr std::size_t kEntryBytes = 12;
  constexpr std::array<Orientation, 9> kByValue{
      {{}, {}, {0, true}, {2, false}, {2, true}, {3, true}, {3, false}, {1, true}, {1, false}}};
  const auto number = [&](std::size_t at, std::size_t size) -> std::uint64_t {
    if (at + size > tiff.size()) return 0;
    return (tiff[0] == 'I' ? little_endian : big_endian)(tiff.subspan(at, size));
  };
  const std::size_t directory = number(4, 4);
  for (std::size_t entry = 0; entry < number(directory, 2); ++entry) {
    const std::size_t at = directory + 2 + entry * kEntryBytes;
    const std::uint64_t value = number(at + 8, 2);
    if (number(at, 2) == kOrientationTag && value < kByValue.size()) return kByValue.at(value);
  }
  return {};
}

}  // namespace

Orientation read_sei_orientation(ByteSpan payload) {
  BitReader bits(payload);
  if (bits.flag()) return {};  // display_orientation_cancel_flag
  const bool across = bits.flag();
  const bool down = bits.flag();
  const int turns = static_cast<int>((bits.read(16) + 0x2000) >> 14U) + (down ? 2 : 0);
  // The message flips first, and a mirror reverses a turn.
  return {(across != down ? 8 - turns : turns) % 4, across != down};
}

Orientation read_jpeg_orientation(ByteSpan jpeg) {
  constexpr std::uint8_t kStartOfScan = 0xDA;
  constexpr std::uint8_t kApp1 = 0xE1;
  constexpr std::string_view kExif("Exif\0\0", 6);
  for (std::size_t at = 2; at + 4 <= jpeg.size() && jpeg[at] == 0xFF;) {
    const std::size_t size = big_endian(jpeg.subspan(at + 2, 2));
    if (jpeg[at + 1] == kStartOfScan || size < 2 || at + 2 + size > jpeg.size()) break;
    const ByteSpan segment = jpeg.subspan(at + 4, size - 2);
    if (jpeg[at + 1] == kApp1 && text_of(segment).starts_with(kExif)) {
      return read_tiff_orientation(segment.subspan(kExif.size()));
    }
    at += 2 + size;
  }
  return {};
}

}  // namespace surereel::detail
