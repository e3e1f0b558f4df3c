// The boxes are those of ISO/IEC 14496-12.

#include "audio/edit_list.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <utility>

#include "av/compat.h"
#include "bitstream/mp4_boxes.h"

namespace surereel::detail {
namespace {

/// A run of an MP4's bytes, consumed from the front. Only what is asked for is read.
class BoxWalk {
 public:
  BoxWalk(ByteStore& store, std::int64_t begin, std::int64_t end, Call& call)
      : store_(store), at_(begin), end_(end), call_(call) {}

  [[nodiscard]] std::int64_t left() const { return end_ - at_; }

  /// The body of the next box of a type, which is empty if there is none.
  BoxWalk box(std::string_view type) {
    const std::uint64_t wanted =
        big_endian({reinterpret_cast<const std::uint8_t*>(type.data()), type.size()});
    for (; left() > 0; call_.check()) {
      const auto header = read_box_header(peek(kLongestBoxHeader), left());
      if (!header) break;
      const std::int64_t body = at_ + static_cast<std::int64_t>(header->header_size);
      at_ += static_cast<std::int64_t>(header->size);
      if (header->type == wanted) return {store_, body, at_, call_};
    }
    return {store_, end_, end_, call_};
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
  ByteSpan peek(std::int64_t count) {
    const auto into = std::as_writable_bytes(std::span(peeked_)).first(std::min(count, left()));
    return {peeked_.data(), store_.read_fully(at_, into, 0, call_)};
  }

  ByteStore& store_;
  std::int64_t at_;
  std::int64_t end_;
  Call& call_;
  std::array<std::uint8_t, kLongestBoxHeader> peeked_{};
};

/// FFmpeg's index begins each later edit with hidden packets, or with ones that it had before.
bool index_shows_a_later_edit(AVStream& stream) {
  const auto hidden = [&](int number) {
    return (av::index_entry(stream, number).flags & AVINDEX_DISCARD_FRAME) != 0;
  };
  for (int number = 1; number < av::index_entry_count(stream); ++number) {
    if (hidden(number) && !hidden(number - 1)) return true;
    if (av::index_entry(stream, number).pos <= av::index_entry(stream, number - 1).pos) return true;
  }
  return false;
}

std::vector<SoundEdit> edits_in(BoxWalk list, double movie_scale, double media_tick, Call& call) {
  const int width = list.time_width();
  std::vector<SoundEdit> edits;
  double start = 0;
  for (auto count = list.number(4); count > 0 && list.left() >= 2 * width + 4; --count) {
    call.check();
    const double duration = static_cast<double>(list.number(width)) / movie_scale;
    const std::uint64_t media_time = list.number(width);
    list.number(4);  // the rate, which the pictures' times do not heed either
    const bool is_gap = media_time >> (8U * width - 1) != 0;
    if (!is_gap && duration > 0) {
      edits.push_back({start, static_cast<double>(media_time) * media_tick, duration});
    }
    start += duration;
  }
  return edits;
}

}  // namespace

std::vector<SoundEdit> several_sound_edits(const av::Demuxer& demuxer, Call& call) {
  const std::optional<std::int64_t> size = demuxer.input().size();
  AVStream& stream = demuxer.stream();
  if (!demuxer.container().is_mp4() || !size || !index_shows_a_later_edit(stream)) return {};
  BoxWalk movie = BoxWalk(*demuxer.input().bytes, 0, *size, call).box("moov");
  const auto scale = static_cast<double>(BoxWalk(movie).box("mvhd").field_after_dates());
  while (scale > 0) {
    BoxWalk track = movie.box("trak");
    if (track.left() == 0) break;
    if (!std::cmp_equal(BoxWalk(track).box("tkhd").field_after_dates(), stream.id)) continue;
    auto edits = edits_in(track.box("edts").box("elst"), scale, av_q2d(stream.time_base), call);
    if (edits.size() > 1) return edits;
  }
  return {};
}

}  // namespace surereel::detail
