#include "bitstream/skim.h"

#include <algorithm>

#include "bitstream/av1_obu.h"
#include "bitstream/syntax.h"

namespace surereel::detail {
namespace {

/// More than is read of a frame of VP8, VP9 or AV1, with the OBU's own header.
constexpr std::size_t kFrameHead = 32;

ByteSpan head_of(ByteSpan bytes, std::size_t most) {
  return bytes.first(std::min(most, bytes.size()));
}

void skim_nal_units(Syntax syntax, std::size_t prefix, ByteSpan packet, const FetchPart& fetch) {
  while (packet.size() > prefix) {
    fetch(head_of(packet, prefix + kSliceHead));
    const std::uint64_t length = big_endian(packet.first(prefix));
    if (length > packet.size() - prefix) return;
    const ByteSpan body = packet.subspan(prefix, length);
    packet = packet.subspan(prefix + length);
    if (length <= kSliceHead) continue;
    const bool is_slice = syntax == Syntax::H264 ? (body[0] & 0x1BU) == 1 : body[0] < 0x40;
    // One that starts with zeros may have been wiped, which only all of it can show.
    if (!is_slice || big_endian(body.first(2)) == 0) fetch(body);
  }
}

void skim_vp9(ByteSpan packet, const FetchPart& fetch) {
  constexpr std::size_t kLongestIndex = 34;
  fetch(head_of(packet, kFrameHead));
  fetch(packet.last(std::min(kLongestIndex, packet.size())));
  for (const ByteSpan frame : vp9_frames(packet)) {
    if (frame.data() != packet.data()) fetch(head_of(frame, kFrameHead));
  }
}

void skim_av1(ByteSpan packet, const FetchPart& fetch) {
  while (!packet.empty()) {
    fetch(head_of(packet, kFrameHead));
    const std::optional<av1::Obu> obu = av1::take_obu(packet);
    if (!obu) return;
    if (obu->type == av1::ObuType::SequenceHeader) fetch(obu->whole);
  }
}

}  // namespace

bool can_skim(Syntax syntax, int length_size) {
  return has_nal_units(syntax) ? length_size > 0
                               : syntax == Syntax::Vp8 || syntax == Syntax::Vp9 ||
                                     syntax == Syntax::Av1 || syntax == Syntax::Independent;
}

void skim(Syntax syntax, int length_size, ByteSpan packet, const FetchPart& fetch) {
  if (has_nal_units(syntax)) skim_nal_units(syntax, length_size, packet, fetch);
  if (syntax == Syntax::Vp8) fetch(head_of(packet, kFrameHead));
  if (syntax == Syntax::Vp9) skim_vp9(packet, fetch);
  if (syntax == Syntax::Av1) skim_av1(packet, fetch);
}

}  // namespace surereel::detail
