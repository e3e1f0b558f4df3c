#include <algorithm>
#include <array>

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
  // Colour tags may come from an earlier header, and they change the converted pixels too.
  const std::array<std::uint8_t, 2> tags{static_cast<std::uint8_t>(picture.colorspace),
                                         static_cast<std::uint8_t>(picture.color_range)};
  av_murmur3_update(hash.get(), tags.data(), tags.size());
  std::array<std::uint8_t, 16> bytes{};
  av_murmur3_final(hash.get(), bytes.data());
  return std::max<std::uint32_t>(big_endian(ByteSpan(bytes).first(4)), 1);
}

FrameTable table_from_decode(av::Demuxer& demuxer, DecoderSettings settings, Size& first_size,
                             Call& call) {
  const ThreadLease threads(settings.threads);
  settings.threads = threads.count();
  FrameTable table;
  table.kind = TableKind::Decoded;
  table.keys.emplace_back();
  std::vector<bool> keyed;
  LinearDecode decode(demuxer, settings, call.source(),
                      [&](const AVPacket& packet, const PacketFacts& facts) {
                        check_index_limit(call.source(), demuxer.packets_given());
                        table.packets.push_back(entry_of(packet));
                        keyed.push_back(facts.entry || has_flag(packet, AV_PKT_FLAG_KEY));
                      });
  double last_duration = 0;
  while (const std::optional<TimedPicture> picture = decode.next(call)) {
    const FrameNumber frame = table.frame_count();
    check_index_limit(call.source(), frame + 1);
    const auto packet = static_cast<PacketNumber>(picture->packet.number);
    if (frame == 0) first_size = {picture->frame->height, picture->frame->width};
    if (table.packets[packet].frame == kNoFrame) table.packets[packet].frame = frame;
    table.packet_of.push_back(packet);
    table.times.push_back(picture->time);
    table.digests.push_back(picture->damaged ? 0 : digest_of(*picture->frame));
    if (keyed[packet] && picture->frame->pict_type != AV_PICTURE_TYPE_P &&
        picture->frame->pict_type != AV_PICTURE_TYPE_B) {
      add_key(table, {packet, frame});
    }
    last_duration = picture->duration;
  }
  set_end_time(table, last_duration);
  table.times_repaired = decode.repaired_times();
  table.truncated = demuxer.truncated();
  table.lost_pictures = decode.losses() > 0;
  table.shrink_to_fit();
  return table;
}

}  // namespace surereel::detail
