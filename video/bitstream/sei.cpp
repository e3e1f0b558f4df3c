// The messages are those of annex D of ITU-T H.264 and H.265, which number them alike.

#include "bitstream/sei.h"

#include <algorithm>

namespace surereel::detail {

bool SeiMessages::read(ByteSpan payload) {
  enum : std::uint8_t {
    kRegistered = 4,
    kUnregistered = 5,
    kRecoveryPoint = 6,
    kFilmGrain = 19,
    kDisplayOrientation = 47,
    kPictureHash = 132,
    kAlternativeTransfer = 147,
  };
  constexpr std::uint8_t kUnspecified = 2;
  // The T.35 codes of the Alliance for Open Media's film grain.
  constexpr std::string_view kAomGrain = "\xB5\x58\x90\x01";
  const std::vector<std::uint8_t> bytes = unescaped(payload, 8192);
  std::size_t at = 0;
  const auto number = [&] {
    std::size_t sum = 0;
    while (at < bytes.size() && bytes[at] == 0xFF) sum += bytes[at++];
    return at < bytes.size() ? sum + bytes[at++] : sum;
  };
  bool signed_by_x264 = false;
  while (at + 2 < bytes.size()) {
    const std::size_t type = number();
    const std::size_t size = number();
    const ByteSpan body = ByteSpan(bytes).subspan(at, std::min(size, bytes.size() - at));
    at += body.size();
    if (body.empty()) continue;
    if (type == kRecoveryPoint) {
      BitReader bits(body);
      frames_to_refresh = bits.golomb_up_to(UINT16_MAX);
      recovers = frames_to_refresh == 0 && bits.flag();  // exact_match_flag
    }
    if (type == kFilmGrain && body[0] < 0x80) grain = true;  // it does not cancel
    if (type == kRegistered && text_of(body).starts_with(kAomGrain)) grain = true;
    if (type == kDisplayOrientation) orientation = read_sei_orientation(body);
    // Of the three kinds of hash, 0 is MD5: 16 bytes for each plane.
    if (type == kPictureHash && body[0] == 0 && (body.size() == 17 || body.size() == 49)) {
      md5 = hash_of(body.subspan(1));
    }
    if (type == kAlternativeTransfer && body[0] != kUnspecified) transfer = body[0];
    if (type == kUnregistered && text_of(body).find("x264 - core") != std::string_view::npos) {
      signed_by_x264 = true;
    }
  }
  return signed_by_x264;
}

void SeiMessages::apply(StreamState& state, PacketFacts& facts) const {
  // FFmpeg seeds grain from counts that run from the last closed entry, and may keep it past one.
  if (grain || state.grain) {
    facts.entry = facts.entry && facts.closed;
    facts.restarts = facts.restarts || facts.closed;
    facts.disposable = false;
  }
  state.grain = grain || (state.grain && !facts.closed);
  if (transfer != 0 || facts.closed) state.transfer = transfer;
  facts.sets_state = facts.sets_state || grain || transfer != 0;
  if (orientation || facts.entry) state.orientation = orientation;
  if (!orientation && facts.closed) state.orientation = Orientation{};
  facts.disposable = facts.disposable && !orientation;
}

}  // namespace surereel::detail
