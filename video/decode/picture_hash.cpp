#include "decode/picture_hash.h"

#include <array>
#include <cstdint>
#include <utility>

#include "av/handles.h"
#include "bitstream/units.h"

namespace surereel::detail {

bool contradicts(const AVFrame& picture, const PictureHash& hash) {
  constexpr std::size_t kMd5Bytes = 16;
  const auto format = static_cast<AVPixelFormat>(picture.format);
  const AVPixFmtDescriptor* layout = av_pix_fmt_desc_get(format);
  const std::size_t planes = layout->nb_components < 3 ? 1 : 3;
  const av::Handle<AVMD5, av_free> md5(av::allocated(av_md5_alloc()));
  std::array<std::uint8_t, 3 * kMd5Bytes> digests{};
  for (std::size_t plane = 0; plane < planes; ++plane) {
    // Cropping does not move the start of the memory.
    const AVBufferRef* memory = picture.buf[plane];
    const std::int64_t stride = picture.linesize[plane];
    const std::int64_t rows = hash.size.height >> (plane > 0 ? layout->log2_chroma_h : 0);
    const int row_bytes = av_image_get_linesize(format, hash.size.width, static_cast<int>(plane));
    if (memory == nullptr || row_bytes < 0 || row_bytes > stride ||
        std::cmp_greater(rows * stride, memory->size)) {
      return true;
    }
    av_md5_init(md5.get());
    for (std::int64_t row = 0; row < rows; ++row) {
      av_md5_update(md5.get(), memory->data + row * stride, row_bytes);
    }
    av_md5_final(md5.get(), &digests.at(plane * kMd5Bytes));
  }
  return hash_of(ByteSpan(digests).first(planes * kMd5Bytes)) != hash.value;
}

}  // namespace surereel::detail
