#include "stream/block_scan.h"

#include <vector>

#include "av/compat.h"
#include "av/mp4_file.h"
#include "bitstream/matroska_blocks.h"
#include "bitstream/skim.h"

namespace surereel::detail {

bool skim_blocks(av::Demuxer& demuxer, const VideoParameters& video,
                 const std::function<void(const AVPacket&)>& visit, Call& call) {
  // FFmpeg refuses a larger block (matroskadec.c).
  constexpr std::int64_t kLargestBlock = 0x10000000;
  const int length_size = PacketInspector(video.syntax, video.initial_headers).length_size();
  const AVPacket* first = demuxer.peek(call);
  // A slow store would fetch the payloads anyway.
  if (first == nullptr || first->pts == AV_NOPTS_VALUE || !can_skim(video.syntax, length_size) ||
      demuxer.input().is_slow() || demuxer.container().io()->ended_early()) {
    return false;
  }
  ByteStore& bytes = *demuxer.input().bytes;
  MatroskaBlocks blocks(av::reader_of(bytes, call), *bytes.size());
  std::vector<std::uint8_t> memory;
  std::int64_t payload = 0;
  const FetchPart fetch = [&](ByteSpan part) {
    const std::ptrdiff_t place = part.data() - memory.data();
    blocks.read(payload + place, std::span(memory).subspan(place, part.size()));
  };
  const av::PacketPtr packet = av::make_packet();
  const auto tracks = std::ssize(demuxer.container().streams());
  std::optional<MatroskaBlock> start;
  std::uint64_t tracks_before = 0;
  const bool whole = blocks.for_each([&](const MatroskaBlock& block) {
    // At a track that it does not know, FFmpeg drops the rest of the cluster.
    if (block.track < 1 || block.track > std::min<std::int64_t>(tracks, 63)) return false;
    if (!start && block.offset != first->pos) {
      tracks_before |= std::uint64_t{1} << block.track;
      return true;
    }
    if (!start) start = block;
    if (block.track != start->track) return true;
    const std::int64_t size = block.payload.size();
    if (!block.plain || block.time < 0 || size == 0 || size > kLargestBlock ||
        (tracks_before >> block.track & 1U) != 0 || (start->duration && !block.duration)) {
      return false;
    }
    if (std::ssize(memory) < size) memory.resize(size);
    payload = block.payload.begin;
    skim(video.syntax, length_size, std::span(memory).first(size), fetch);
    packet->data = memory.data();
    packet->size = static_cast<int>(size);
    packet->pos = block.offset;
    // FFmpeg moves all times by the codec's delay.
    packet->pts = av_sat_add64(first->pts, block.time - start->time);
    packet->duration = block.duration.value_or(0) > 0 ? *block.duration : first->duration;
    packet->flags = block.key ? AV_PKT_FLAG_KEY : 0;
    ++call.counters().packets_read;
    visit(*packet);
    return true;
  });
  bytes.check_unchanged(call);
  return whole && start;
}

}  // namespace surereel::detail
