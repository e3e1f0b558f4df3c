#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace surereel::detail {

using ByteSpan = std::span<const std::uint8_t>;

/// Reads header fields, most significant bit first. Past the end it gives zeros.
class BitReader {
 public:
  explicit BitReader(ByteSpan bytes) : bytes_(bytes) {}

  bool flag() {
    const std::size_t at = position_++;
    return at / 8 < bytes_.size() && (bytes_[at / 8] & (0x80U >> (at % 8))) != 0;
  }
  /// Up to 64 bits.
  std::uint64_t read(int count) {
    std::uint64_t value = 0;
    while (count-- > 0) value = value << 1U | (flag() ? 1U : 0U);
    return value;
  }
  /// An unsigned Exp-Golomb code, which also steps over a signed one.
  std::uint64_t golomb() {
    int zeros = 0;
    while (zeros < 32 && !flag()) ++zeros;
    return (std::uint64_t{1} << zeros) - 1 + read(zeros);
  }
  std::int64_t signed_golomb() {
    const auto code = static_cast<std::int64_t>(golomb());
    return code % 2 == 1 ? (code + 1) / 2 : -code / 2;
  }
  /// A code that may not be above `most`. One that is spoils the reading, as an overrun does.
  int golomb_up_to(int most) {
    const std::uint64_t value = golomb();
    if (value <= static_cast<std::uint64_t>(most)) return static_cast<int>(value);
    position_ += 8 * bytes_.size() + 1;
    return 0;
  }
  void skip_golombs(int count) {
    while (count-- > 0) golomb();
  }
  void skip(std::size_t count) { position_ += count; }

  [[nodiscard]] std::size_t position() const { return position_; }
  [[nodiscard]] bool overran() const { return position_ > 8 * bytes_.size(); }

 private:
  ByteSpan bytes_;
  std::size_t position_ = 0;
};

/// A big-endian number of up to 8 bytes.
[[nodiscard]] inline std::uint64_t big_endian(ByteSpan bytes) {
  std::uint64_t value = 0;
  for (const std::uint8_t byte : bytes) value = value << 8U | byte;
  return value;
}

[[nodiscard]] inline std::uint64_t little_endian(ByteSpan bytes) {
  std::uint64_t value = 0;
  for (std::size_t i = bytes.size(); i-- > 0;) value = value << 8U | bytes[i];
  return value;
}

}  // namespace surereel::detail
