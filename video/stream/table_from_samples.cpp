#include <algorithm>

#include "av/compat.h"
#include "av/mp4_file.h"
#include "av/mp4_layout.h"
#include "base/limits.h"
#include "bitstream/mp4_timing.h"
#include "index/frame_clock.h"
#include "index/table_builder.h"
#include "stream/gop_inspection.h"
#include "stream/tables.h"

namespace surereel::detail {
namespace {

/// How many packets are read through FFmpeg, to show that it sees what the table says.
constexpr int kWitnesses = 3;
/// Enough to meet a B-picture, in nearly every stream that has them.
constexpr int kOrderWitnesses = 8;

std::vector<std::uint8_t> read_bytes(ByteStore& bytes, std::int64_t offset, std::size_t count,
                                     Call& call) {
  std::vector<std::uint8_t> result(count);
  result.resize(bytes.read_fully(offset, std::as_writable_bytes(std::span(result)), call));
  return result;
}

/// Where the MP4 mapping of the codec makes each sample one frame.
bool samples_are_frames(const VideoParameters& video, const TrackTiming& timing) {
  if (!video.traits->has(av::kSamplesAreFrames)) return false;
  if (!has_own_headers(video.syntax)) return true;
  const SequenceFacts& sequence = video.first_state.sequence;
  const auto& offsets = timing.composition_offsets;
  const bool reorders = std::ranges::adjacent_find(offsets, std::not_equal_to()) != offsets.end();
  // Film grain may run on from one GOP to the next, which only a scan can follow.
  return !sequence.may_have_fields && !video.first_state.grain &&
         (sequence.may_reorder || !reorders);
}

/// A muxer that is given a time out of turn moves it to just after the last, so the order is lost.
bool has_squeezed_times(const std::vector<double>& times) {
  constexpr double kCoarsestTick = 0.0015;
  const double usual = (times.back() - times.front()) / static_cast<double>(times.size());
  return std::ranges::adjacent_find(times, [&](double left, double right) {
           return right - left < std::min(kCoarsestTick, usual / 8);
         }) != times.end();
}

/// So that adding and subtracting cannot overflow.
bool is_modest(std::int64_t time) { return time > INT64_MIN / 4 && time < INT64_MAX / 4; }

}  // namespace

std::optional<FrameTable> table_from_samples(av::Demuxer& demuxer, const VideoParameters& video,
                                             Call& call) {
  AVStream& stream = demuxer.stream();
  const int count = av::index_entry_count(stream);
  if (!demuxer.container().is_mp4() || count == 0) return std::nullopt;
  check_index_limit(call.source(), count);
  ByteStore& bytes = *demuxer.input().bytes;
  const std::int64_t file_size = bytes.size().value_or(0);
  // Visiting each fragment of a slow store again would cost more than a scan, which can be cached.
  if (bytes.is_slow() && av::is_fragmented(bytes, call)) return std::nullopt;
  const auto timing = read_track_timing(av::boxes_of(bytes, call), stream.id, count);
  if (!timing || !samples_are_frames(video, *timing)) return std::nullopt;

  std::vector<PacketEntry> packets(count);
  std::vector<PacketRole> roles(count);
  for (int i = 0; i < count; ++i) {
    const AVIndexEntry& sample = av::index_entry(stream, i);
    if (sample.size <= 0 || sample.pos < 0 || sample.pos > file_size - sample.size ||
        !is_modest(sample.timestamp)) {
      return std::nullopt;
    }
    // Fragments that overlap are hidden or reordered, in ways that differ between versions.
    if (timing->fragmented && i > 0 &&
        (sample.timestamp <= av::index_entry(stream, i - 1).timestamp ||
         sample.pos <= packets[i - 1].offset || (sample.flags & AVINDEX_DISCARD_FRAME) != 0)) {
      return std::nullopt;
    }
    const std::int64_t offset =
        timing->composition_offsets.empty() ? 0 : timing->composition_offsets[i];
    packets[i] = {sample.pos, sample.timestamp + offset, sample.size};
    roles[i] = {(sample.flags & AVINDEX_KEYFRAME) != 0,
                (sample.flags & AVINDEX_DISCARD_FRAME) == 0};
  }

  // Without a table of sync samples, the container calls every sample a key.
  const bool all_keys = std::ranges::all_of(roles, &PacketRole::key);
  // FFmpeg moves all times by one amount, for the edit list and for negative offsets.
  std::int64_t shift = 0;
  PacketInspector inspector(video.syntax, video.initial_headers);
  const av::PacketPtr packet = av::make_packet();
  for (int i = 0; i < std::min(count, kWitnesses); ++i) {
    if (!demuxer.read(*packet, call) || !is_modest(packet->pts)) return std::nullopt;
    if (i == 0) shift = packet->pts - packets[0].timestamp;
    const PacketFacts facts = inspect(inspector, *packet, video);
    // Other bytes than the file's mean that the demuxer decrypts or rewrites them.
    if (packet->pts != packets[i].timestamp + shift || packet->side_data_elems > 0 ||
        facts.irregular || facts.pictures != 1 || ((i == 0 || all_keys) && !facts.entry) ||
        !std::ranges::equal(bytes_of(*packet),
                            read_bytes(bytes, packets[i].offset, packets[i].size, call))) {
      return std::nullopt;
    }
  }
  for (PacketEntry& entry : packets) entry.timestamp += shift;
  auto table = table_from_times(std::move(packets), roles, video.time_base);
  if (!table || (has_units(video.syntax) && has_squeezed_times(table->times))) return std::nullopt;
  note_what_is_unchecked(*table, video);
  set_end_time(*table, to_seconds(timing->last_duration, video.time_base), false);
  const bool in_order =
      (table->gops.front().notes & kOrderUnchecked) == 0 ||
      GopInspection(KnownTable(*table), video, bytes).is_in_order(0, call, kOrderWitnesses);
  if (!in_order) return std::nullopt;
  return table;
}

}  // namespace surereel::detail
