#pragma once

#include <bit>
#include <optional>

#include "bitstream/bit_reader.h"

// Matroska's elements, by their names in RFC 9559.
namespace surereel::detail::ebml {

enum Id : std::uint32_t {
  kHeader = 0x1A45DFA3,
  kSegment = 0x18538067,
  kSeekHead = 0x114D9B74,
  kInfo = 0x1549A966,
  kTracks = 0x1654AE6B,
  kCues = 0x1C53BB6B,
  kAttachments = 0x1941A469,
  kChapters = 0x1043A770,
  kTags = 0x1254C367,
  kCluster = 0x1F43B675,
  kTimestamp = 0xE7,
  kPosition = 0xA7,
  kPrevSize = 0xAB,
  kSimpleBlock = 0xA3,
  kBlockGroup = 0xA0,
  kBlock = 0xA1,
  kBlockDuration = 0x9B,
  kReferenceBlock = 0xFB,
  kVoid = 0xEC,
  kCrc32 = 0xBF,
};

[[nodiscard]] constexpr bool is_child_of_segment(std::uint64_t id) {
  return id == kCluster || id == kSeekHead || id == kInfo || id == kTracks || id == kCues ||
         id == kAttachments || id == kChapters || id == kTags;
}

inline constexpr std::int64_t kUnknownSize = -1;

/// Takes a number off the front, with the leading bits that give its width.
[[nodiscard]] inline std::optional<std::uint64_t> take_id(ByteSpan& rest) {
  const std::size_t width = rest.empty() ? 9 : std::countl_zero(rest[0]) + 1;
  if (width > 8 || width > rest.size()) return std::nullopt;
  const std::uint64_t number = big_endian(rest.first(width));
  rest = rest.subspan(width);
  return number;
}

/// The same without those bits. All ones mean that it is unknown.
[[nodiscard]] inline std::optional<std::int64_t> take_size(ByteSpan& rest) {
  const std::optional<std::uint64_t> marked = take_id(rest);
  if (!marked) return std::nullopt;
  const std::uint64_t all_ones = std::bit_floor(*marked) - 1;
  const std::uint64_t size = *marked & all_ones;
  return size == all_ones ? kUnknownSize : static_cast<std::int64_t>(size);
}

struct BlockHeader {
  std::int64_t track;
  /// From its cluster's.
  std::int16_t time;
  /// Only a SimpleBlock says so.
  bool key;
  bool laced;
};

/// Takes it off the front of a block's body, which leaves the payload.
[[nodiscard]] inline std::optional<BlockHeader> take_block_header(ByteSpan& rest) {
  constexpr unsigned kKeyframe = 0x80;
  constexpr unsigned kLaced = 0x06;
  const std::optional<std::int64_t> track = take_size(rest);
  if (!track || rest.size() < 3) return std::nullopt;
  const BlockHeader header{*track, static_cast<std::int16_t>(big_endian(rest.first(2))),
                           (rest[2] & kKeyframe) != 0, (rest[2] & kLaced) != 0};
  rest = rest.subspan(3);
  return header;
}

}  // namespace surereel::detail::ebml
