#include <algorithm>

#include "av/compat.h"
#include "base/limits.h"
#include "bitstream/mp4_boxes.h"
#include "index/table_builder.h"
#include "stream/tables.h"

namespace surereel::detail {
namespace {

/// How many packets are read through FFmpeg, to show that it sees what the table says.
constexpr int kWitnesses = 3;

std::vector<std::uint8_t> read_bytes(ByteStore& bytes, std::int64_t offset, std::size_t count,
                                     Call& call) {
  std::vector<std::uint8_t> result(count);
  result.resize(bytes.read_fully(offset, std::as_writable_bytes(std::span(result)), 0, call));
  return result;
}

std::vector<std::uint8_t> read_moov(ByteStore& bytes, Call& call) {
  constexpr int kMostBoxesBefore = 64;
  constexpr std::uint64_t kLargestMoov = std::uint64_t{1} << 30;
  const std::int64_t size = bytes.size().value_or(0);
  std::int64_t offset = 0;
  for (int passed = 0; passed < kMostBoxesBefore && offset < size; ++passed) {
    const auto box = read_box_header(read_bytes(bytes, offset, kLongestBoxHeader, call),
                                     static_cast<std::uint64_t>(size - offset));
    if (!box) break;
    if (box->type == kMoovBox && box->size <= kLargestMoov) {
      return read_bytes(bytes, offset + static_cast<std::int64_t>(box->header_size),
                        box->size - box->header_size, call);
    }
    offset += static_cast<std::int64_t>(box->size);
  }
  return {};
}

/// Where the MP4 mapping of the codec makes each sample one frame.
bool samples_are_frames(const VideoParameters& coding, const SequenceFacts& sequence,
                        const TrackTiming& timing, std::size_t samples) {
  if (coding.syntax == Syntax::Independent) return true;
  if (coding.syntax != Syntax::H264 && coding.syntax != Syntax::Hevc &&
      coding.syntax != Syntax::Vp9 && coding.syntax != Syntax::Av1) {
    return false;
  }
  // Muxers given a bare stream write its times in decoding order, which only a scan can expose.
  const auto& offsets = timing.composition_offsets;
  const bool reorders = std::ranges::adjacent_find(offsets, std::not_equal_to()) != offsets.end();
  return (timing.has_sync_table || samples == 1) && !sequence.may_have_fields &&
         sequence.may_reorder == reorders;
}

/// So that adding and subtracting cannot overflow.
bool is_modest(std::int64_t time) { return time > INT64_MIN / 4 && time < INT64_MAX / 4; }

}  // namespace

std::optional<FrameTable> table_from_samples(av::Demuxer& demuxer, const VideoParameters& coding,
                                             Call& call) {
  AVStream& stream = demuxer.stream();
  const int count = av::index_entry_count(stream);
  if (!demuxer.container().is_mp4() || count == 0) return std::nullopt;
  check_index_limit(call.source(), count);
  ByteStore& bytes = *demuxer.input().bytes;
  const std::int64_t file_size = bytes.size().value_or(0);
  const auto timing = read_track_timing(read_moov(bytes, call), stream.id, count);
  PacketInspector inspector = coding.inspector();
  if (!timing || !samples_are_frames(coding, inspector.sequence(), *timing, count)) {
    return std::nullopt;
  }

  std::vector<PacketEntry> packets(count);
  std::vector<PacketRole> roles(count);
  for (int i = 0; i < count; ++i) {
    const AVIndexEntry& sample = av::index_entry(stream, i);
    if (sample.size <= 0 || sample.pos < 0 || sample.pos > file_size - sample.size ||
        !is_modest(sample.timestamp)) {
      return std::nullopt;
    }
    const std::int64_t offset =
        timing->composition_offsets.empty() ? 0 : timing->composition_offsets[i];
    packets[i] = {sample.pos, sample.timestamp + offset, sample.size};
    roles[i] = {(sample.flags & AVINDEX_KEYFRAME) != 0,
                (sample.flags & AVINDEX_DISCARD_FRAME) == 0};
  }

  // FFmpeg moves all times by one amount, for the edit list and for negative offsets.
  std::int64_t shift = 0;
  const av::PacketPtr packet = av::make_packet();
  for (int i = 0; i < std::min(count, kWitnesses); ++i) {
    if (!demuxer.read(*packet, call) || !is_modest(packet->pts)) return std::nullopt;
    if (i == 0) shift = packet->pts - packets[0].timestamp;
    const PacketFacts facts = inspect(inspector, *packet);
    // Other bytes than the file's mean that the demuxer decrypts or rewrites them.
    if (packet->pts != packets[i].timestamp + shift || packet->side_data_elems > 0 ||
        facts.irregular || facts.pictures != 1 || (i == 0 && !facts.entry) ||
        !std::ranges::equal(bytes_of(*packet),
                            read_bytes(bytes, packets[i].offset, packets[i].size, call))) {
      return std::nullopt;
    }
  }
  for (PacketEntry& entry : packets) entry.timestamp += shift;
  auto table = table_from_times(std::move(packets), roles, coding.time_base, timing->last_duration);
  if (table) table->kind = TableKind::SampleTable;
  return table;
}

}  // namespace surereel::detail
