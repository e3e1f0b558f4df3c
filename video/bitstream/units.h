#pragma once

#include <string_view>
#include <vector>

#include "bitstream/bit_reader.h"

namespace surereel::detail {

/// A NAL unit, or a unit of an MPEG stream.
struct Unit {
  /// With its start code or length.
  ByteSpan framed;
  /// Never empty.
  ByteSpan body;
};

/// No more than this of a slice is read, so a scan need not fetch the rest.
inline constexpr std::size_t kSliceHead = 520;
/// Of those, what may be read after the unit's own header.
inline constexpr std::size_t kSlicePayloadHead = kSliceHead - 8;

/// A `length_size` of 0 splits at start codes. Clears `intact` if the lengths do not add up.
[[nodiscard]] std::vector<Unit> split_units(ByteSpan packet, int length_size, bool& intact);

/// The start of a NAL unit's payload, without the bytes that keep start codes from appearing.
[[nodiscard]] std::vector<std::uint8_t> unescaped(ByteSpan payload, std::size_t most);

/// A NAL unit never ends in zero: those bytes pad it, or belong to the next start code.
[[nodiscard]] ByteSpan without_padding(ByteSpan unit);

[[nodiscard]] inline std::string_view text_of(ByteSpan bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}
[[nodiscard]] inline ByteSpan bytes_of(std::string_view text) {
  return {reinterpret_cast<const std::uint8_t*>(text.data()), text.size()};
}

/// For telling headers apart within one process.
[[nodiscard]] inline std::size_t hash_of(ByteSpan bytes) {
  return std::hash<std::string_view>()(text_of(bytes));
}

}  // namespace surereel::detail
