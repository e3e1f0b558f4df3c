// Start codes are those of ISO/IEC 13818-2 (MPEG-2, and MPEG-1 alike) and 14496-2 (MPEG-4).

#include "bitstream/syntax.h"

namespace surereel::detail {

PacketFacts inspect_mpeg2(const std::vector<Unit>& units) {
  constexpr std::uint8_t kPicture = 0x00;
  constexpr std::uint8_t kSequence = 0xB3;
  constexpr std::uint8_t kExtension = 0xB5;
  PacketFacts facts;
  int coded_pictures = 0;
  int fields = 0;
  for (const Unit& unit : units) {
    BitReader bits(unit.body.subspan(1));
    if (unit.body[0] == kPicture && coded_pictures++ == 0) {
      bits.skip(10);
      const std::uint64_t type = bits.read(3);
      facts.entry = type == 1;
      facts.bidirectional = facts.disposable = type == 3;
    } else if (unit.body[0] == kSequence || (unit.body[0] == kExtension && coded_pictures == 0)) {
      facts.headers.push_back(unit.framed);
      facts.self_sufficient = true;
    } else if (unit.body[0] == kExtension) {
      constexpr std::uint64_t kQuantiserMatrices = 3;
      constexpr std::uint64_t kPictureCoding = 8;
      const std::uint64_t extension = bits.read(4);
      if (extension == kQuantiserMatrices) facts.headers.push_back(unit.framed);
      bits.skip(18);
      if (extension == kPictureCoding && bits.read(2) != 3) ++fields;  // picture_structure
    }
  }
  facts.pictures = coded_pictures - fields / 2;
  facts.irregular = fields % 2 != 0;
  facts.disposable = facts.disposable && facts.pictures == 1;
  return facts;
}

PacketFacts inspect_mpeg4(const std::vector<Unit>& units) {
  constexpr std::uint8_t kUserData = 0xB2;
  constexpr std::uint8_t kGroup = 0xB3;
  constexpr std::uint8_t kPicture = 0xB6;
  // A picture marked as not coded is a bare header, and the decoder gives nothing for it.
  constexpr std::size_t kLongestNotCoded = 5;
  PacketFacts facts;
  for (const Unit& unit : units) {
    if (unit.body[0] == kPicture) {
      const std::uint64_t type = BitReader(unit.body.subspan(1)).read(2);
      facts.entry = facts.pictures == 0 ? type == 0 : facts.entry;
      facts.bidirectional = type == 2;
      facts.disposable = ++facts.pictures == 1 && facts.bidirectional;
      facts.irregular = facts.irregular || unit.body.size() <= kLongestNotCoded;
    } else if (unit.body[0] == kUserData) {
      facts.signatures.push_back(unit.framed);
    } else if (unit.body[0] != kGroup && facts.pictures == 0) {
      facts.headers.push_back(unit.framed);
      facts.self_sufficient = facts.self_sufficient || (unit.body[0] & 0xF0U) == 0x20;  // a layer
    }
  }
  return facts;
}

}  // namespace surereel::detail
