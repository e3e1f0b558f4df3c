#include "bitstream/units.h"

#include <algorithm>
#include <cstring>

namespace surereel::detail {
namespace {

/// The place of the next 00 00 that `last` follows, or the size.
std::size_t find_after_zeros(ByteSpan bytes, std::size_t from, std::uint8_t last) {
  for (std::size_t at = from + 2; at < bytes.size(); ++at) {
    const void* found = std::memchr(&bytes[at], last, bytes.size() - at);
    if (found == nullptr) break;
    at = static_cast<std::size_t>(static_cast<const std::uint8_t*>(found) - bytes.data());
    if (bytes[at - 1] == 0 && bytes[at - 2] == 0) return at - 2;
  }
  return bytes.size();
}

std::size_t find_start_code(ByteSpan bytes, std::size_t from) {
  return find_after_zeros(bytes, from, 1);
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
    const ByteSpan body = packet.subspan(prefix, length);
    if (length > 0) units.push_back({packet.first(prefix + length), body});
    if (length > 1 && body[0] == 0 && without_padding(body).empty())
      intact = false;  // it has been wiped
    packet = packet.subspan(prefix + length);
  }
  return units;
}

std::vector<std::uint8_t> unescaped(ByteSpan payload, std::size_t most) {
  std::vector<std::uint8_t> bytes;
  payload = payload.first(std::min(most, payload.size()));
  bytes.reserve(payload.size());
  for (;;) {
    const std::size_t zeros = find_after_zeros(payload, 0, 3);
    const ByteSpan kept = payload.first(std::min(zeros + 2, payload.size()));
    bytes.insert(bytes.end(), kept.begin(), kept.end());
    if (zeros == payload.size()) return bytes;
    payload = payload.subspan(zeros + 3);
  }
}

ByteSpan without_padding(ByteSpan unit) {
  while (!unit.empty() && unit.back() == 0) unit = unit.first(unit.size() - 1);
  return unit;
}

}  // namespace surereel::detail
