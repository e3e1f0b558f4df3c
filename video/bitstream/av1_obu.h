#pragma once

#include <optional>

#include "bitstream/bit_reader.h"

// Field names and their order are those of the AV1 specification.
namespace surereel::detail::av1 {

enum class ObuType : std::uint8_t {
  SequenceHeader = 1,
  TemporalDelimiter = 2,
  FrameHeader = 3,
  TileGroup = 4,
  Metadata = 5,
  Frame = 6,
  RedundantFrameHeader = 7,
  Padding = 15,
};

struct Obu {
  ObuType type;
  ByteSpan whole;
  ByteSpan payload;
  /// Without a size of its own it runs to the end of its packet.
  bool sized;

  [[nodiscard]] bool starts_frame() const {
    return type == ObuType::FrameHeader || type == ObuType::Frame;
  }
};

/// Takes an OBU off the front of `rest`, unless no whole one is there.
[[nodiscard]] inline std::optional<Obu> take_obu(ByteSpan& rest) {
  if (rest.empty()) return std::nullopt;
  const auto type = static_cast<ObuType>(rest[0] >> 3U & 0xFU);
  const bool sized = (rest[0] & 2U) != 0;
  std::size_t header = (rest[0] & 4U) != 0 ? 2 : 1;
  std::uint64_t size = 0;
  bool more = sized;
  for (unsigned shift = 0; more && header < rest.size() && shift < 56; shift += 7, ++header) {
    size |= std::uint64_t{rest[header] & 0x7FU} << shift;
    more = (rest[header] & 0x80U) != 0;
  }
  if (header > rest.size() || size > rest.size() - header) return std::nullopt;
  const ByteSpan whole = sized ? rest.first(header + size) : rest;
  rest = rest.subspan(whole.size());
  return Obu{type, whole, whole.subspan(header), sized};
}

}  // namespace surereel::detail::av1
