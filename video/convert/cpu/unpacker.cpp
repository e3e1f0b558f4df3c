#include "convert/cpu/unpacker.h"

#include <cstdint>
#include <cstring>

#include "convert/pixel_format.h"

namespace surereel::detail {
namespace {

/// A step that is known at compile time lets the loop be vectorised.
template <int Step>
void pick_every(const std::uint8_t* in, int step, int count, std::uint8_t* out) {
  for (std::ptrdiff_t x = 0; x < count; ++x) out[x] = in[x * (Step != 0 ? Step : step)];
}

void unpack_bytes(const AVFrame& picture, const AVPixFmtDescriptor& descriptor, int component,
                  std::ptrdiff_t y, int width, std::uint8_t* out) {
  const bool palette = (descriptor.flags & AV_PIX_FMT_FLAG_PAL) != 0;
  const AVComponentDescriptor& layout = descriptor.comp[palette ? 0 : component];
  const std::uint8_t* in =
      picture.data[layout.plane] + y * picture.linesize[layout.plane] + layout.offset;
  if (palette) {
    for (int x = 0; x < width; ++x) {
      std::uint32_t argb = 0;
      std::memcpy(&argb, picture.data[1] + sizeof(argb) * in[x], sizeof(argb));
      out[x] = static_cast<std::uint8_t>(argb >> (16 - 8 * component));
    }
  } else if (!is_addressable(descriptor, component)) {
    // UYYVYY411 has chroma after every second luma sample, which a descriptor cannot say.
    for (int x = 0; x < width; ++x) out[x] = in[x + x / 2];
  } else {
    const int step = layout.step;
    (step == 2 ? pick_every<2> : step == 4 ? pick_every<4> : pick_every<0>)(in, step, width, out);
  }
}

void unpack_words(const AVFrame& picture, const AVPixFmtDescriptor& descriptor, int component,
                  int y, int width, std::uint16_t* out) {
  std::array<const std::uint8_t*, 4> data{picture.data[0], picture.data[1], picture.data[2],
                                          picture.data[3]};
  av_read_image_line2(out, data.data(), picture.linesize, &descriptor, 0, y, component, width,
                      /*read_pal_component=*/0, sizeof(*out));
}

}  // namespace

PlanarPicture Unpacker::unpack(const AVFrame& picture) {
  const AVPixFmtDescriptor& descriptor = describe(picture.format);
  if (!has_plain_samples(descriptor)) return unpack(swscale_.convert(picture));

  PlanarPicture result{planar_format(picture)};
  const int sample_size = result.format.sample_size();
  for (int component = 0; component < result.format.plane_count(); ++component) {
    const AVComponentDescriptor& layout = descriptor.comp[component];
    if (layout.step == sample_size && is_addressable(descriptor, component)) {
      result.planes[component] = {reinterpret_cast<const std::byte*>(picture.data[layout.plane]),
                                  picture.linesize[layout.plane]};
      continue;
    }
    const auto [height, width] = result.format.size_of_plane(component);
    const ScratchRows rows = planes_[component].rows(height, width * sample_size);
    for (int y = 0; y < height; ++y) {
      if (sample_size == 1) {
        unpack_bytes(picture, descriptor, component, y, width, rows.row<std::uint8_t>(y));
      } else {
        unpack_words(picture, descriptor, component, y, width, rows.row<std::uint16_t>(y));
      }
    }
    result.planes[component] = {rows.data, rows.stride};
  }
  return result;
}

}  // namespace surereel::detail
