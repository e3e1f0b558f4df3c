#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <type_traits>

#include "surereel/tensor.h"

namespace surereel::kernels {

/// How a DType is stored. The 16-bit floats are kept as their bits.
template <DType Type>
using Element =
    std::conditional_t<Type == DType::UInt8, std::uint8_t,
                       std::conditional_t<Type == DType::Float32, float, std::uint16_t>>;

/// Adding this to a small, positive float rounds it, and leaves the integer in the low bits.
inline constexpr float kRounder = 1 << 23;

/// The bits of 2^-14, the least normal float16, as a float.
inline constexpr std::uint32_t kLeastNormalHalf = 113U << 23;
/// Moves a float's exponent to float16's bias, and adds just under half a unit.
inline constexpr std::uint32_t kHalfRebias = 0xFFFU - (112U << 23);
inline constexpr std::uint32_t kHalfInfinity = 0x7C00;

inline float from_float16(std::uint16_t bits) {
  // In a float's places, the bits give the value with an exponent that is 112 too low.
  const std::uint32_t moved = (bits & 0x8000U) << 16 | (bits & 0x7FFFU) << 13;
  return (bits & kHalfInfinity) == kHalfInfinity ? std::bit_cast<float>(moved | 0xFFU << 23)
                                                 : std::bit_cast<float>(moved) * 0x1p112F;
}

/// Rounds to the nearest, with ties to even. An integer type must be able to hold the result.
template <DType Type>
Element<Type> to_element(float value) {
  const auto bits = std::bit_cast<std::uint32_t>(value);
  if constexpr (Type == DType::Float32) {
    return value;
  } else if constexpr (Type == DType::BFloat16) {
    return (bits + 0x7FFF + ((bits >> 16) & 1)) >> 16;
  } else if constexpr (Type == DType::Float16) {
    const std::uint32_t size = bits & 0x7FFFFFFF;
    // Floats near 0.5 are spaced as float16's subnormals are.
    const auto subnormal = std::bit_cast<std::uint32_t>(std::bit_cast<float>(size) + 0.5F) & 0xFFFF;
    const auto normal = std::min((size + kHalfRebias + ((size >> 13) & 1)) >> 13, kHalfInfinity);
    return (size < kLeastNormalHalf ? subnormal : normal) | ((bits ^ size) >> 16);
  } else {
    return static_cast<Element<Type>>(std::bit_cast<std::uint32_t>(value + kRounder));
  }
}

}  // namespace surereel::kernels
