// The boxes are those of ISO/IEC 14496-12.

#include "av/mp4_edits.h"

#include <algorithm>

#include "av/compat.h"
#include "av/mp4_file.h"

namespace surereel::av {
namespace {

using detail::Call;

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
  BoxWalk movie = boxes_of(*demuxer.input().bytes, call).box("moov");
  const auto scale = static_cast<double>(BoxWalk(movie).box("mvhd").field_after_dates());
  if (scale == 0) return {};
  const BoxWalk list = movie.track(stream.id).box("edts").box("elst");
  return edits_in(list, scale, av_q2d(stream.time_base), call);
}

}  // namespace

std::vector<Edit> several_edits(const Demuxer& demuxer, Call& call) {
  std::vector<Edit> edits = edits_of(demuxer, call);
  if (edits.size() <= 1 || !index_shows_a_later_edit(demuxer.stream())) edits.clear();
  return edits;
}

bool has_edit_rate(const Demuxer& demuxer, Call& call) {
  std::int64_t ignored = 0;
  av_opt_get_int(&demuxer.container().context(), "ignore_editlist", AV_OPT_SEARCH_CHILDREN,
                 &ignored);
  if (ignored != 0) return false;
  return std::ranges::any_of(edits_of(demuxer, call), [](Edit edit) { return edit.rate != 1; });
}

}  // namespace surereel::av
