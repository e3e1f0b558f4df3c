#include "bitstream/box_walk.h"

#include <algorithm>
#include <utility>

#include "bitstream/units.h"

namespace surereel::detail {

BoxWalk::BoxWalk(ReadBytes read, ByteExtent extent)
    : read_(std::make_shared<ReadBytes>(std::move(read))),
      header_at_(extent.begin),
      at_(extent.begin),
      end_(extent.end) {}

BoxWalk::BoxWalk(ByteSpan bytes)
    : BoxWalk(
          [bytes](std::int64_t offset, std::span<std::uint8_t> into) {
            std::ranges::copy(bytes.subspan(offset, into.size()), into.begin());
            return into.size();
          },
          {0, std::ssize(bytes)}) {}

BoxWalk BoxWalk::next() {
  constexpr std::int64_t kLongHeader = 16;
  const ByteSpan header = peek(kLongHeader);
  BitReader bits(header);
  std::uint64_t size = bits.read(32);
  const bool is_long = size == 1;
  bits.skip(32);
  if (size <= 1) size = is_long ? bits.read(64) : left();
  const std::uint64_t header_size = is_long ? kLongHeader : kLongHeader / 2;
  const bool fits = !bits.overran() && size >= header_size && std::cmp_less_equal(size, left());
  BoxWalk body = *this;
  body.header_at_ = fits ? at_ : end_;
  body.type_ = fits ? text_of(header.subspan(4, 4)) : "";
  body.at_ = fits ? at_ + static_cast<std::int64_t>(header_size) : end_;
  body.end_ = at_ = fits ? at_ + static_cast<std::int64_t>(size) : end_;
  return body;
}

BoxWalk BoxWalk::box(std::string_view type, std::int64_t limit) {
  while (left() > 0 && at_ < limit) {
    if (BoxWalk body = next(); body.type() == type) return body;
  }
  return BoxWalk(*this).skip(left()).next();
}

BoxWalk BoxWalk::track(std::int64_t id) {
  for (;;) {
    BoxWalk track = box("trak");
    if (track.type().empty() ||
        std::cmp_equal(BoxWalk(track).box("tkhd").field_after_dates(), id)) {
      return track;
    }
  }
}

std::uint64_t BoxWalk::number(int bytes) {
  const std::uint64_t value = big_endian(peek(bytes));
  skip(bytes);
  return value;
}

std::string BoxWalk::text(int bytes) {
  std::string value(text_of(peek(bytes)));
  skip(bytes);
  return value;
}

BoxWalk& BoxWalk::skip(std::int64_t bytes) {
  at_ += std::min(bytes, left());
  return *this;
}

std::uint64_t BoxWalk::field_after_dates() {
  return skip(std::int64_t{2} * time_width()).number(4);
}

std::string BoxWalk::rest(std::int64_t most) const {
  if (left() == 0 || left() > most) return {};
  std::string bytes(left(), '\0');
  bytes.resize((*read_)(at_, {reinterpret_cast<std::uint8_t*>(bytes.data()), bytes.size()}));
  return bytes;
}

}  // namespace surereel::detail
