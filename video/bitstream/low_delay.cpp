// Codecs that never reorder, of whose headers only a picture's type is needed. Fields are as
// FFmpeg reads them, in msmpeg4dec.c, wmv2dec.c, flvdec.c, vp3.c and gifdec.c.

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
    const std::uint64_t format = bits.read(3);
    bits.skip(format == 0 ? 16 : format == 1 ? 32 : 0);
    facts.entry = bits.read(2) == 0;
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
