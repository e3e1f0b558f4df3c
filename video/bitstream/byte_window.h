#pragma once

#include <algorithm>
#include <array>
#include <functional>

#include "base/byte_extent.h"
#include "bitstream/bit_reader.h"

namespace surereel::detail {

/// Fills the buffer from an offset, or as much as there is, and returns the count.
using ReadBytes = std::function<std::size_t(std::int64_t, std::span<std::uint8_t>)>;

/// The bytes of a file near the last that were asked for, so that neighbours cost one read.
template <std::int64_t kSize>
class ByteWindow {
 public:
  /// The start of `wanted`: `count` bytes, if it and the window have so many. They last until the
  /// next call.
  ByteSpan peek(const ReadBytes& read, ByteExtent wanted, std::int64_t count) {
    count = std::min(count, wanted.size());
    if (count <= 0) return {};
    if (wanted.begin < held_.begin || wanted.begin + count > held_.end) {
      const std::size_t size =
          read(wanted.begin, std::span(bytes_).first(std::min(kSize, wanted.size())));
      held_ = {wanted.begin, wanted.begin + static_cast<std::int64_t>(size)};
    }
    return ByteSpan(bytes_).subspan(wanted.begin - held_.begin, std::min(count, held_.size()));
  }

 private:
  std::array<std::uint8_t, kSize> bytes_{};
  ByteExtent held_;
};

}  // namespace surereel::detail
