// The boxes are those of ISO/IEC 14496-12.

#include "av/mp4_edits.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "av/compat.h"
#include "bitstream/mp4_boxes.h"

namespace surereel::av {
namespace {

using detail::big_endian;
using detail::ByteSpan;
using detail::Call;

/// A run of an MP4's bytes, consumed from the front. Only what is near is read.
class BoxWalk {
 public:
  BoxWalk(detail::ByteStore& store, std::int64_t size, Call& call)
      : store_(store), end_(size), call_(call) {}

  [[nodiscard]] std::int64_t left() const { return end_ - at_; }

  /// The body of the next box of a type, which is empty if there is none.
  BoxWalk box(std::string_view type) {
    const std::uint64_t wanted =
        big_endian({reinterpret_cast<const std::uint8_t*>(type.data()), type.size()});
    for (; left() > 0; call_.check()) {
      const auto header = detail::read_box_header(peek(detail::kLongestBoxHeader), left());
      if (!header) break;
      const std::int64_t body = at_ + static_cast<std::int64_t>(header->header_size);
      at_ += static_cast<std::int64_t>(header->size);
      if (header->type == wanted) return part(body, at_);
    }
    return part(end_, end_);
  }

  std::uint64_t number(int bytes) {
    const std::uint64_t value = big_endian(peek(bytes));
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

  ByteSpan peek(std::int64_t count) {
    count = std::min(count, left());
    if (at_ < near_at_ || at_ + count > near_at_ + near_size_) {
      near_at_ = at_;
      const auto into = std::as_writable_bytes(std::span(near_));
      near_size_ = static_cast<std::int64_t>(
          store_.read_fully(at_, into.first(std::min(std::ssize(near_), left())), 0, call_));
    }
    return ByteSpan(near_).subspan(at_ - near_at_, std::min(count, near_size_));
  }

  detail::ByteStore& store_;
  std::int64_t at_ = 0;
  std::int64_t end_;
  Call& call_;
  std::array<std::uint8_t, 512> near_{};
  std::int64_t near_at_ = 0;
  std::int64_t near_size_ = 0;
};

/// FFmpeg's index begins each later edit with hidden packets, or with ones that it had before.
bool index_shows_a_later_edit(AVStream& stream) {
  const auto hidden = [&](int number) {
    return (index_entry(stream, number).flags & AVINDEX_DISCARD_FRAME) != 0;
  };
  for (int number = 1; number < index_entry_count(stream); ++number) {
    if (hidden(number) && !hidden(number - 1)) return true;
    if (index_entry(stream, number).pos <= index_entry(stream, number - 1).pos) return true;
  }
  return false;
}

std::vector<Edit> edits_in(BoxWalk list, double movie_scale, double media_tick, Call& call) {
  const int width = list.time_width();
  std::vector<Edit> edits;
  double start = 0;
  for (auto count = list.number(4); count > 0 && list.left() >= 2 * width + 4; --count) {
    call.check();
    const double duration = static_cast<double>(list.number(width)) / movie_scale;
    const std::uint64_t media_time = list.number(width);
    const double rate = static_cast<double>(list.number(4)) / 65536;
    const bool is_gap = media_time >> (8U * width - 1) != 0;
    if (!is_gap && duration > 0) {
      edits.push_back({start, static_cast<double>(media_time) * media_tick, duration, rate});
    }
    start += duration;
  }
  return edits;
}

/// Empty unless it is an MP4 that can seek.
std::vector<Edit> edits_of(const Demuxer& demuxer, Call& call) {
  const std::optional<std::int64_t> size = demuxer.input().size();
  const AVStream& stream = demuxer.stream();
  if (!demuxer.container().is_mp4() || !size) return {};
  BoxWalk movie = BoxWalk(*demuxer.input().bytes, *size, call).box("moov");
  const auto scale = static_cast<double>(BoxWalk(movie).box("mvhd").field_after_dates());
  while (scale > 0) {
    BoxWalk track = movie.box("trak");
    if (track.left() == 0) break;
    if (!std::cmp_equal(BoxWalk(track).box("tkhd").field_after_dates(), stream.id)) continue;
    auto edits = edits_in(track.box("edts").box("elst"), scale, av_q2d(stream.time_base), call);
    if (!edits.empty()) return edits;
  }
  return {};
}

}  // namespace

std::vector<Edit> several_edits(const Demuxer& demuxer, Call& call) {
  if (!demuxer.container().is_mp4() || !index_shows_a_later_edit(demuxer.stream())) return {};
  std::vector<Edit> edits = edits_of(demuxer, call);
  return edits.size() > 1 ? edits : std::vector<Edit>();
}

bool has_edit_rate(const Demuxer& demuxer, Call& call) {
  return std::ranges::any_of(edits_of(demuxer, call), [](Edit edit) { return edit.rate != 1; });
}

}  // namespace surereel::av
