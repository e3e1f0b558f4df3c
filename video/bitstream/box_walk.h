#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "bitstream/byte_window.h"

namespace surereel::detail {

/// A run of the boxes of ISO/IEC 14496-12, or the body of one, which is consumed from the front.
/// It reads only what is near, and is safe on any bytes. What is not there is empty, or 0.
class BoxWalk {
 public:
  BoxWalk(ReadBytes read, ByteExtent extent);
  /// The bytes must outlive it.
  explicit BoxWalk(ByteSpan bytes);

  [[nodiscard]] std::int64_t left() const { return end_ - at_; }
  [[nodiscard]] ByteExtent extent() const { return {at_, end_}; }
  /// The box whose body it is, with its header.
  [[nodiscard]] ByteExtent whole() const { return {header_at_, end_}; }
  /// That of the box whose body it is; empty for one that was not found.
  [[nodiscard]] std::string_view type() const { return type_; }

  /// The body of the next box.
  BoxWalk next();
  /// The body of the next box of a type that starts before `limit`.
  BoxWalk box(std::string_view type, std::int64_t limit = INT64_MAX);
  /// In a moov box, the body of the next track with this ID.
  BoxWalk track(std::int64_t id);

  std::uint64_t number(int bytes);
  std::string text(int bytes);
  BoxWalk& skip(std::int64_t bytes);
  /// Reads a box's version, and gives the bytes that each of its times takes.
  int time_width() { return number(4) >> 24U == 1 ? 8 : 4; }
  /// The field after the two dates: mvhd's time scale, or tkhd's track ID.
  std::uint64_t field_after_dates();
  /// All that is left, or nothing if that is more than `most`.
  [[nodiscard]] std::string rest(std::int64_t most) const;

 private:
  ByteSpan peek(std::int64_t count) { return near_.peek(*read_, extent(), count); }

  std::shared_ptr<const ReadBytes> read_;
  std::int64_t header_at_;
  std::int64_t at_;
  std::int64_t end_;
  std::string type_;
  ByteWindow<512> near_;
};

}  // namespace surereel::detail
