#include "bitstream/stated_length.h"

#include <bit>

#include "bitstream/bit_reader.h"

namespace surereel::detail {
namespace {

/// The leading zeros give an EBML number's width, and all ones mean that it is unknown.
std::optional<std::int64_t> read_ebml_size(BitReader& bits) {
  int width = 1;
  while (width <= 8 && !bits.flag()) ++width;
  if (width > 8) return std::nullopt;
  const std::uint64_t size = bits.read(7 * width);
  if (std::popcount(size) == 7 * width || bits.overran()) return std::nullopt;
  return static_cast<std::int64_t>(size);
}

}  // namespace

bool ends_inside_a_block(std::span<const std::uint8_t> tail, std::size_t packet_size) {
  enum : std::uint32_t { kCluster = 0x1F43B675, kGroup = 0xA0, kBlock = 0xA1, kSimpleBlock = 0xA3 };
  constexpr std::uint64_t kLaced = 0x06;
  BitReader bits(tail);
  // Its track's number, two bytes of time, and flags.
  if (!read_ebml_size(bits) || (bits.read(24) & kLaced) != 0) return false;
  for (bits.skip(8 * packet_size); bits.position() / 8 < tail.size();) {
    const int id_bytes = std::countl_zero(tail[bits.position() / 8]) + 1;
    if (id_bytes > 4) return false;
    const std::uint64_t id = bits.read(8 * id_bytes);
    const std::optional<std::int64_t> size = read_ebml_size(bits);
    if (id != kCluster && id != kGroup) bits.skip(8 * static_cast<std::size_t>(size.value_or(0)));
    if (bits.overran()) return id == kCluster || id == kGroup || id == kBlock || id == kSimpleBlock;
  }
  return false;
}

std::optional<std::int64_t> stated_length(std::span<const std::uint8_t> head) {
  constexpr std::uint32_t kRiff = 0x52494646;
  constexpr std::uint32_t kEbml = 0x1A45DFA3;
  constexpr std::uint32_t kSegment = 0x18538067;
  BitReader bits(head);
  const std::uint64_t magic = bits.read(32);
  if (magic == kRiff) {
    const std::uint32_t size = __builtin_bswap32(static_cast<std::uint32_t>(bits.read(32)));
    return size == UINT32_MAX ? std::nullopt : std::optional<std::int64_t>(size);
  }
  if (magic != kEbml) return std::nullopt;
  const auto header = read_ebml_size(bits);
  if (!header || *header > std::ssize(head)) return std::nullopt;
  bits.skip(8 * static_cast<std::size_t>(*header));
  if (bits.read(32) != kSegment) return std::nullopt;
  const auto segment = read_ebml_size(bits);
  if (!segment) return std::nullopt;
  return *segment + static_cast<std::int64_t>(bits.position() / 8);
}

}  // namespace surereel::detail
