#include "bitstream/mp4_timing.h"

#include <bit>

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

/// The bytes of those optional fields of four bytes that are present.
int bytes_of_fields(std::uint64_t flags) { return 4 * std::popcount(flags); }

/// Adds a trun box's samples, unless that makes more than `most`. Flags are as in ISO/IEC 14496-12.
bool add_run(TrackTiming& timing, BoxWalk run, std::int64_t usual_duration, std::size_t most) {
  constexpr std::uint64_t kDuration = 0x100;
  constexpr std::uint64_t kOffset = 0x800;
  const std::uint64_t flags = run.number(4);
  const std::uint64_t count = run.number(4);
  if (count > most - timing.composition_offsets.size()) return false;
  run.skip(bytes_of_fields(flags & 0x5U));
  for (std::uint64_t sample = 0; sample < count; ++sample) {
    timing.last_duration =
        (flags & kDuration) != 0 ? static_cast<std::int64_t>(run.number(4)) : usual_duration;
    run.skip(bytes_of_fields(flags & 0x600U));
    timing.composition_offsets.push_back(
        static_cast<std::int32_t>(run.number(bytes_of_fields(flags & kOffset))));
  }
  return true;
}

std::optional<TrackTiming> read_fragments(BoxWalk file, BoxWalk defaults, std::uint32_t track_id,
                                          std::size_t samples) {
  BoxWalk track = defaults.box("trex");
  while (track.left() > 0 && track.skip(4).number(4) != track_id) track = defaults.box("trex");
  const auto track_duration = static_cast<std::int64_t>(track.skip(4).number(4));
  TrackTiming timing{.fragmented = true};
  while (file.left() > 0) {
    BoxWalk moof = file.next();
    if (moof.type().empty()) return std::nullopt;  // the file was cut short
    if (moof.type() != "moof") continue;
    for (BoxWalk traf = moof.box("traf"); traf.left() > 0; traf = moof.box("traf")) {
      BoxWalk header = traf.box("tfhd");
      const std::uint64_t flags = header.number(4);
      if (header.number(4) != track_id) continue;
      header.skip(2 * bytes_of_fields(flags & 0x1U) + bytes_of_fields(flags & 0x2U));
      const std::int64_t duration =
          (flags & 0x8U) != 0 ? static_cast<std::int64_t>(header.number(4)) : track_duration;
      for (BoxWalk run = traf.box("trun"); run.left() > 0; run = traf.box("trun")) {
        if (!add_run(timing, run, duration, samples)) return std::nullopt;
      }
    }
  }
  if (timing.composition_offsets.size() != samples) return std::nullopt;
  return timing;
}

}  // namespace

std::optional<TrackTiming> read_track_timing(BoxWalk file, std::uint32_t track_id,
                                             std::size_t samples) {
  BoxWalk moov = file.box("moov");
  const BoxWalk defaults = BoxWalk(moov).box("mvex");
  const bool fragmented = !defaults.type().empty();
  const BoxWalk track = moov.track(track_id);
  const BoxWalk tables = BoxWalk(track).box("mdia").box("minf").box("stbl");
  const auto table = [&](std::string_view type) { return BoxWalk(tables).box(type); };
  if (moov.track(track_id).left() > 0 || table("stsd").skip(4).number(4) != 1 ||
      table("stsz").skip(8).number(4) != (fragmented ? 0 : samples) ||
      !has_one_edit_at_most(BoxWalk(track).box("edts").box("elst"))) {
    return std::nullopt;
  }
  if (fragmented) return read_fragments(file, defaults, track_id, samples);

  constexpr std::int64_t kEntryBytes = 8;
  TrackTiming timing;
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
