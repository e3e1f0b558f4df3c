#include <algorithm>
#include <array>
#include <utility>

#include "base/limits.h"
#include "decode/linear_decode.h"
#include "index/table_builder.h"
#include "os/threads.h"
#include "stream/tables.h"

namespace surereel::detail {

std::uint32_t digest_of(const AVFrame& picture) {
  const auto format = static_cast<AVPixelFormat>(picture.format);
  const AVPixFmtDescriptor* layout = av_pix_fmt_desc_get(format);
  const av::Handle<AVMurMur3, av_free> hash(av::allocated(av_murmur3_alloc()));
  av_murmur3_init(hash.get());
  for (int plane = 0; plane < av_pix_fmt_count_planes(format); ++plane) {
    const int shift = plane == 1 || plane == 2 ? layout->log2_chroma_h : 0;
    const int row_bytes = std::max(av_image_get_linesize(format, picture.width, plane), 0);
    for (std::ptrdiff_t row = 0; row < AV_CEIL_RSHIFT(picture.height, shift); ++row) {
      av_murmur3_update(hash.get(), picture.data[plane] + row * picture.linesize[plane], row_bytes);
    }
  }
  if (format == AV_PIX_FMT_PAL8) av_murmur3_update(hash.get(), picture.data[1], AVPALETTE_SIZE);
  // Colour tags change the converted pixels too.
  const std::array<std::uint8_t, 2> tags{static_cast<std::uint8_t>(picture.colorspace),
                                         static_cast<std::uint8_t>(picture.color_range)};
  av_murmur3_update(hash.get(), tags.data(), tags.size());
  std::array<std::uint8_t, 16> bytes{};
  av_murmur3_final(hash.get(), bytes.data());
  return std::max<std::uint32_t>(big_endian(ByteSpan(bytes).first(4)), kLostDigest + 1);
}

FrameTable table_from_decode(av::Demuxer& demuxer, DecoderSettings settings, Size& first_size,
                             Call& call, const PictureObserver& on_picture) {
  const ThreadLease threads(settings.threads);
  settings.threads = threads.count();
  const VideoParameters video(demuxer, demuxer.peek(call), call);
  FrameTable table;
  table.kind = TableKind::Decoded;
  table.gops.emplace_back();
  HeaderList headers;
  std::vector<PacketRole> roles;
  const auto observe = [&](const AVPacket& packet, const PacketFacts& facts,
                           const PacketInspector& inspector) {
    check_index_limit(call.source(), demuxer.packets_given());
    // The container's word will do, since what comes of it is checked.
    const bool key = facts.entry || (has_flag(packet, AV_PKT_FLAG_KEY) && !inspector.state().grain);
    roles.push_back({key, true, key || roles.empty() ? headers.number_of(inspector.headers()) : 0});
    table.packets.push_back(entry_of(packet));
  };
  LinearDecode decode(demuxer, video, settings, observe);
  std::array<double, 2> last_durations{};
  bool sized = false;
  while (const std::optional<TimedPicture> picture = decode.next(call)) {
    const FrameNumber frame = table.frame_count();
    check_index_limit(call.source(), frame + 1);
    if (on_picture) on_picture(*picture);
    const auto packet = static_cast<PacketNumber>(picture->ticket.number);
    const AVFrame* pixels = picture->frame.get();
    if (pixels != nullptr && !std::exchange(sized, true))
      first_size = {pixels->height, pixels->width};
    if (table.packets[packet].frame == kNoFrame) table.packets[packet].frame = frame;
    table.packet_of.push_back(packet);
    table.times.push_back(picture->time);
    table.digests.push_back(pixels == nullptr                ? kLostDigest
                            : picture->fate == Fate::Damaged ? kDamagedDigest
                                                             : digest_of(*pixels));
    const bool key = roles[packet].key && pixels != nullptr &&
                     pixels->pict_type != AV_PICTURE_TYPE_P &&
                     pixels->pict_type != AV_PICTURE_TYPE_B;
    if (frame == 0) table.starts_on_key = key;
    if (key) add_gop(table, {packet, frame, roles[packet].headers});
    last_durations = {last_durations[1], picture->duration};
  }
  // Only a lost picture's time can be out of turn.
  for (std::size_t frame = table.times.size() - 1; frame > 0; --frame) {
    table.times[frame - 1] = std::min(table.times[frame - 1], table.times[frame]);
  }
  set_end_time(table, last_durations[1], last_durations[0] == last_durations[1]);
  table.headers = headers.later_ones();
  table.times_repaired = decode.repaired_times();
  table.truncated = demuxer.truncated();
  table.shrink_to_fit();
  return table;
}

}  // namespace surereel::detail
