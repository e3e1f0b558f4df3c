#include "bitstream/mp4_timing.h"

#include "bitstream/units.h"

namespace surereel::detail {
namespace {

/// A table starts with its version and flags, and then its count.
std::uint64_t count_in(BoxWalk& table) { return table.skip(4).number(4); }

/// An edit whose media time is -1 only delays the start.
bool has_one_edit_at_most(BoxWalk edits) {
  const int width = edits.time_width();
  const std::uint64_t count = edits.number(4);
  return count <= 1 || (count == 2 && edits.skip(width).number(4) == UINT32_MAX);
}

}  // namespace

std::optional<TrackTiming> read_track_timing(BoxWalk moov, std::uint32_t track_id,
                                             std::size_t samples) {
  if (!BoxWalk(moov).box("mvex").type().empty()) return std::nullopt;
  const BoxWalk track = moov.track(track_id);
  const BoxWalk tables = BoxWalk(track).box("mdia").box("minf").box("stbl");
  const auto table = [&](std::string_view type) { return BoxWalk(tables).box(type); };
  if (moov.track(track_id).left() > 0 || table("stsd").skip(4).number(4) != 1 ||
      table("stsz").skip(8).number(4) != samples ||
      !has_one_edit_at_most(BoxWalk(track).box("edts").box("elst"))) {
    return std::nullopt;
  }

  constexpr std::int64_t kEntryBytes = 8;
  TrackTiming timing;
  timing.has_sync_table = table("stss").skip(4).number(4) > 0;
  BoxWalk durations = table("stts");
  if (const auto runs = static_cast<std::int64_t>(count_in(durations)); runs > 0) {
    timing.last_duration =
        static_cast<std::int64_t>(durations.skip(kEntryBytes * runs - 4).number(4));
  }
  BoxWalk offsets = table("ctts");
  const std::size_t runs = count_in(offsets);
  if (runs == 0) return timing;
  const std::string entries = offsets.rest(std::int64_t{1} << 30);
  if (runs > entries.size() / kEntryBytes) return std::nullopt;
  std::vector<std::int32_t>& each = timing.composition_offsets;
  each.reserve(samples);
  for (std::size_t run = 0; run < runs; ++run) {
    const std::uint64_t entry =
        big_endian(bytes_of(entries).subspan(kEntryBytes * run, kEntryBytes));
    if (entry >> 32U > samples - each.size()) return std::nullopt;
    each.insert(each.end(), entry >> 32U, static_cast<std::int32_t>(entry));
  }
  return each.size() == samples ? std::optional(std::move(timing)) : std::nullopt;
}

}  // namespace surereel::detail
