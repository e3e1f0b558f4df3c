#include <algorithm>
#include <array>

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
  return std::max<std::uint32_t>(big_endian(ByteSpan(bytes).first(4)), kNoDigest + 1);
}

}  // namespace surereel::detail
