#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "bitstream/mp4_boxes.h"
#include "io/byte_store.h"

namespace surereel::av {

/// A run of an MP4's bytes, consumed from the front. Only what is near is read.
class BoxWalk {
 public:
  BoxWalk(detail::ByteStore& store, detail::ByteExtent extent, detail::Call& call)
      : store_(&store), at_(extent.begin), end_(extent.end), call_(&call) {}

  [[nodiscard]] std::int64_t left() const { return end_ - at_; }
  [[nodiscard]] detail::ByteExtent extent() const { return {at_, end_}; }

  /// The body of the next box of a type, which is empty if none starts before `limit`.
  BoxWalk box(std::string_view type, std::int64_t limit = INT64_MAX) {
    const std::uint64_t wanted =
        detail::big_endian({reinterpret_cast<const std::uint8_t*>(type.data()), type.size()});
    for (; left() > 0 && at_ < limit; call_->check()) {
      const auto header = detail::read_box_header(peek(detail::kLongestBoxHeader), left());
      if (!header) break;
      const std::int64_t body = at_ + static_cast<std::int64_t>(header->header_size);
      at_ += static_cast<std::int64_t>(header->size);
      if (header->type == wanted) return part(body, at_);
    }
    return part(end_, end_);
  }

  std::uint64_t number(int bytes) {
    const std::uint64_t value = detail::big_endian(peek(bytes));
    at_ = std::min(at_ + bytes, end_);
    return value;
  }

  /// Reads a box's version, and gives the bytes that each of its times takes.
  int time_width() { return number(4) >> 24U == 1 ? 8 : 4; }

  /// The field after the two dates: mvhd's time scale, or tkhd's track ID.
  std::uint64_t field_after_dates() {
    const int width = time_width();
    number(width);
    number(width);
    return number(4);
  }

 private:
  [[nodiscard]] BoxWalk part(std::int64_t begin, std::int64_t end) const {
    BoxWalk walk = *this;
    walk.at_ = begin;
    walk.end_ = end;
    return walk;
  }

  detail::ByteSpan peek(std::int64_t count) {
    count = std::min(count, left());
    if (at_ < near_at_ || at_ + count > near_at_ + near_size_) {
      near_at_ = at_;
      const auto into = std::as_writable_bytes(std::span(near_));
      near_size_ = static_cast<std::int64_t>(
          store_->read_fully(at_, into.first(std::min(std::ssize(near_), left())), *call_));
    }
    return detail::ByteSpan(near_).subspan(at_ - near_at_, std::min(count, near_size_));
  }

  detail::ByteStore* store_;
  std::int64_t at_;
  std::int64_t end_;
  detail::Call* call_;
  std::array<std::uint8_t, 512> near_{};
  std::int64_t near_at_ = 0;
  std::int64_t near_size_ = 0;
};

}  // namespace surereel::av
