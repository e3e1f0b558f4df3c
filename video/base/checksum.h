#pragma once

#include <cstdint>
#include <string_view>

namespace surereel::detail {

/// 64-bit FNV-1a.
[[nodiscard]] inline std::uint64_t checksum_of(std::string_view bytes) {
  std::uint64_t hash = 0xCBF29CE484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<std::uint8_t>(byte)) * 0x100000001B3;
  return hash;
}

}  // namespace surereel::detail
