#include "bitstream/packet_facts.h"

#include <algorithm>
#include <cstring>

#include "bitstream/syntax.h"

namespace surereel::detail {
namespace {

/// The place of the next 00 00 01, or the size.
std::size_t find_start_code(ByteSpan bytes, std::size_t from) {
  for (std::size_t at = from + 2; at < bytes.size(); ++at) {
    const void* one = std::memchr(&bytes[at], 1, bytes.size() - at);
    if (one == nullptr) break;
    at = static_cast<std::size_t>(static_cast<const std::uint8_t*>(one) - bytes.data());
    if (bytes[at - 1] == 0 && bytes[at - 2] == 0) return at - 2;
  }
  return bytes.size();
}

}  // namespace

std::vector<Unit> split_units(ByteSpan packet, int length_size, bool& intact) {
  std::vector<Unit> units;
  if (length_size == 0) {
    for (std::size_t start = find_start_code(packet, 0); start + 3 < packet.size();) {
      const std::size_t next = find_start_code(packet, start + 4);
      const ByteSpan framed = packet.subspan(start, next - start);
      units.push_back({framed, framed.subspan(3)});
      start = next;
    }
    return units;
  }
  const auto prefix = static_cast<std::size_t>(length_size);
  while (packet.size() > prefix) {
    const std::uint64_t length = big_endian(packet.first(prefix));
    if (length > packet.size() - prefix) {
      intact = false;
      break;
    }
    if (length > 0)
      units.push_back({packet.first(prefix + length), packet.subspan(prefix, length)});
    packet = packet.subspan(prefix + length);
  }
  return units;
}

std::vector<std::uint8_t> unescaped(ByteSpan payload, std::size_t most) {
  std::vector<std::uint8_t> bytes;
  int zeros = 0;
  for (const std::uint8_t byte : payload.first(std::min(most, payload.size()))) {
    if (zeros < 2 || byte != 3) bytes.push_back(byte);
    zeros = byte == 0 ? zeros + 1 : 0;
  }
  return bytes;
}

PacketInspector::PacketInspector(Syntax syntax, ByteSpan extradata) : syntax_(syntax) {
  if (syntax != Syntax::H264 && syntax != Syntax::Hevc) {
    const bool mpeg = syntax == Syntax::Mpeg2 || syntax == Syntax::Mpeg4;
    sequence_.may_reorder = sequence_.may_have_fields = mpeg || syntax == Syntax::Opaque;
  } else if (extradata.size() < 4 || big_endian(extradata.first(3)) <= 1) {
    static_cast<void>(inspect(extradata, false));
  } else if (syntax == Syntax::H264) {
    length_size_ = read_avc_record(extradata, sequence_);
  } else {
    length_size_ = read_hevc_record(extradata, sequence_);
  }
}

PacketFacts PacketInspector::inspect(ByteSpan packet, bool flagged_key) {
  bool intact = true;
  const auto units = [&] {
    std::vector<Unit> found = split_units(packet, length_size_, intact);
    intact = intact && !found.empty();
    return found;
  };
  PacketFacts facts;
  switch (syntax_) {
    case Syntax::H264:
      facts = inspect_h264(units(), sequence_);
      break;
    case Syntax::Hevc:
      facts = inspect_hevc(units(), sequence_);
      break;
    case Syntax::Mpeg2:
      facts = inspect_mpeg2(units());
      break;
    case Syntax::Mpeg4:
      facts = inspect_mpeg4(units());
      break;
    case Syntax::Vp8:
      return inspect_vp8(packet);
    case Syntax::Vp9:
      return inspect_vp9(packet);
    case Syntax::Av1:
      return inspect_av1(packet);
    case Syntax::Independent:
    case Syntax::Opaque:
      facts.entry = facts.self_sufficient = flagged_key;
      facts.pictures = 1;
      facts.irregular = syntax_ == Syntax::Opaque;
      return facts;
  }
  // A packet that is mangled was most likely meant to be one picture, which is then lost.
  if (!intact) facts.pictures = std::max(facts.pictures, 1);
  facts.irregular = facts.irregular || facts.pictures == 0;
  facts.entry = facts.entry && intact;
  facts.disposable = facts.disposable && intact && facts.pictures > 0 && facts.headers.empty();
  return facts;
}

}  // namespace surereel::detail
