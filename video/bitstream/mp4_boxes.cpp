// The boxes are those of ISO/IEC 14496-12.

#include "bitstream/mp4_boxes.h"

#include <string_view>

namespace surereel::detail {
namespace {

/// The bodies of the boxes of one type.
std::vector<ByteSpan> boxes_in(ByteSpan parent, std::string_view type) {
  const std::uint64_t wanted =
      big_endian({reinterpret_cast<const std::uint8_t*>(type.data()), type.size()});
  std::vector<ByteSpan> found;
  while (const auto box = read_box_header(parent, parent.size())) {
    if (box->type == wanted) found.push_back(parent.first(box->size).subspan(box->header_size));
    parent = parent.subspan(box->size);
  }
  return found;
}

/// Empty if there is none.
ByteSpan box_at(ByteSpan parent, std::initializer_list<std::string_view> path) {
  for (const std::string_view type : path) {
    const std::vector<ByteSpan> found = boxes_in(parent, type);
    parent = found.empty() ? ByteSpan() : found.front();
  }
  return parent;
}

/// The 32-bit word at a place in a box, or 0 past its end. Word 0 holds the version and flags,
/// and in a table word 1 holds the count.
std::uint32_t word(ByteSpan box, std::size_t place) {
  if (place >= box.size() / 4) return 0;
  return static_cast<std::uint32_t>(big_endian(box.subspan(4 * place, 4)));
}

/// An edit whose media time is -1 only delays the start.
bool has_one_edit_at_most(ByteSpan edits) {
  const std::uint32_t count = word(edits, 1);
  const bool wide = word(edits, 0) >> 24U == 1;
  return count <= 1 || (count == 2 && word(edits, wide ? 5 : 3) == UINT32_MAX);
}

}  // namespace

std::optional<BoxHeader> read_box_header(ByteSpan start, std::uint64_t room) {
  if (start.size() < 8) return std::nullopt;
  BoxHeader box{word(start, 1), 8, word(start, 0)};
  if (box.size == 0) {
    box.size = room;
  } else if (box.size == 1 && start.size() >= kLongestBoxHeader) {
    box = {box.type, kLongestBoxHeader, big_endian(start.subspan(8, 8))};
  }
  return box.size < box.header_size || box.size > room ? std::nullopt : std::optional(box);
}

std::optional<TrackTiming> read_track_timing(ByteSpan moov, std::uint32_t track_id,
                                             std::size_t samples) {
  if (!boxes_in(moov, "mvex").empty()) return std::nullopt;
  ByteSpan track;
  for (const ByteSpan candidate : boxes_in(moov, "trak")) {
    const ByteSpan header = box_at(candidate, {"tkhd"});
    if (word(header, word(header, 0) >> 24U == 1 ? 5 : 3) != track_id) continue;
    if (!track.empty()) return std::nullopt;
    track = candidate;
  }
  const ByteSpan tables = box_at(track, {"mdia", "minf", "stbl"});
  if (word(box_at(tables, {"stsd"}), 1) != 1 || word(box_at(tables, {"stsz"}), 2) != samples ||
      !has_one_edit_at_most(box_at(track, {"edts", "elst"}))) {
    return std::nullopt;
  }

  TrackTiming timing;
  timing.has_sync_table = word(box_at(tables, {"stss"}), 1) > 0;
  const ByteSpan durations = box_at(tables, {"stts"});
  timing.last_duration = word(durations, 2 * std::size_t{word(durations, 1)} + 1);
  const ByteSpan offsets = box_at(tables, {"ctts"});
  const std::size_t runs = word(offsets, 1);
  if (runs == 0) return timing;
  if (runs > offsets.size() / 8) return std::nullopt;
  std::vector<std::int32_t>& each = timing.composition_offsets;
  each.reserve(samples);
  for (std::size_t run = 1; run <= runs; ++run) {
    const std::size_t count = word(offsets, 2 * run);
    if (count > samples - each.size()) return std::nullopt;
    each.insert(each.end(), count, static_cast<std::int32_t>(word(offsets, 2 * run + 1)));
  }
  return each.size() == samples ? std::optional(std::move(timing)) : std::nullopt;
}

}  // namespace surereel::detail
