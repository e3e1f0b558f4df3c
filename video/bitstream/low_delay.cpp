// Codecs that never reorder, of whose headers only a picture's type is needed. Fields are as
// FFmpeg reads them, in msmpeg4dec.c, wmv2dec.c, flvdec.c, vp3.c and gifdec.c.

#include <array>

#include "bitstream/syntax.h"

namespace surereel::detail {
namespace {

/// A P-picture that skips every row, or every column, of macroblocks gives no picture.
bool wmv2_skips_all(BitReader& bits, Size size) {
  constexpr std::uint64_t kByRow = 2;
  bits.skip(5);  // the quantiser
  const std::uint64_t manner = bits.read(2);
  if (manner < kByRow) return false;
  for (int left = ((manner == kByRow ? size.height : size.width) + 15) / 16; left > 0; --left) {
    if (!bits.flag()) return false;
  }
  return true;
}

Size read_sorenson_size(BitReader& bits) {
  constexpr std::array<Size, 6> kNamed{{{288, 352}, {144, 176}, {96, 128}, {240, 320}, {120, 160}}};
  const std::uint64_t format = bits.read(3);
  if (format > 1) return kNamed.at(format - 2);
  const int length = format == 0 ? 8 : 16;
  const auto width = static_cast<int>(bits.read(length));
  return {static_cast<int>(bits.read(length)), width};
}

bool gif_has_image(ByteSpan packet, bool has_header) {
  constexpr std::uint8_t kExtension = 0x21;
  constexpr std::uint8_t kImage = 0x2C;
  std::size_t at = 0;
  if (has_header) at = 13 + ((packet[10] & 0x80U) != 0 ? 6U << (packet[10] & 7U) : 0);
  while (at < packet.size() && packet[at] == kExtension) {
    for (at += 2; at < packet.size() && packet[at] != 0;) at += packet[at] + 1;
    ++at;
  }
  return at < packet.size() && packet[at] == kImage;
}

}  // namespace

PacketFacts inspect_low_delay(Syntax syntax, ByteSpan packet, Size size) {
  /// AVI writers mark a dropped frame with a byte or so.
  constexpr std::size_t kLongestMarker = 2;
  PacketFacts facts{.pictures = 1, .has_headers = true};
  BitReader bits(packet);
  if (syntax == Syntax::MsMpeg4) {
    const std::uint64_t type = bits.read(2);
    facts.entry = type == 0;
    facts.irregular = type > 1 || packet.size() < kLongestMarker;
  } else if (syntax == Syntax::Wmv2) {
    facts.entry = !bits.flag();
    facts.repeats = !facts.entry && wmv2_skips_all(bits, size);
    facts.irregular = !facts.repeats && packet.size() < kLongestMarker;
  } else if (syntax == Syntax::Sorenson) {
    facts.irregular = bits.read(17) != 1;
    bits.skip(13);
    const Size stated = read_sorenson_size(bits);
    facts.entry = bits.read(2) == 0;
    if (facts.entry && !facts.irregular && stated.height > 0 && stated.width > 0) {
      facts.size = stated;
    }
  } else if (syntax == Syntax::Theora) {
    facts.irregular = bits.flag();  // a header, as at a join
    facts.entry = !bits.flag();
  } else {
    facts.entry = packet.size() > 13 && text_of(packet).starts_with("GIF8");
    facts.irregular = !gif_has_image(packet, facts.entry);
  }
  facts.entry = facts.entry && !facts.irregular;
  if (facts.repeats) facts.pictures = 0;
  return facts;
}

}  // namespace surereel::detail
