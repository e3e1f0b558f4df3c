#include "convert/cpu/unpacker.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

#include "av/picture_notes.h"
#include "convert/cpu/kernels/dispatch.h"
#include "convert/cpu/kernels/elements.h"
#include "convert/cpu/nonlinear_matrix.h"
#include "convert/pixel_format.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

constexpr int kAlpha = 3;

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
      out[x] = static_cast<std::uint8_t>(argb >> (component == kAlpha ? 24 : 16 - 8 * component));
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

void unpack_floats(const AVFrame& picture, const AVPixFmtDescriptor& descriptor, int component,
                   std::ptrdiff_t y, int width, float* out) {
  const AVComponentDescriptor& layout = descriptor.comp[component];
  const bool swapped =
      ((descriptor.flags & AV_PIX_FMT_FLAG_BE) != 0) != (std::endian::native == std::endian::big);
  const std::uint8_t* in =
      picture.data[layout.plane] + y * picture.linesize[layout.plane] + layout.offset;
  for (int x = 0; x < width; ++x, in += layout.step) {
    if (layout.depth == 16) {
      std::uint16_t bits = 0;
      std::memcpy(&bits, in, sizeof bits);
      out[x] = kernels::from_float16(swapped ? __builtin_bswap16(bits) : bits);
    } else {
      std::uint32_t bits = 0;
      std::memcpy(&bits, in, sizeof bits);
      out[x] = std::bit_cast<float>(swapped ? __builtin_bswap32(bits) : bits);
    }
  }
}

}  // namespace

Plane Unpacker::plane_of(const AVFrame& picture, int component, Size size, int sample_size) {
  const AVPixFmtDescriptor& descriptor = describe(picture.format);
  const AVComponentDescriptor& layout = descriptor.comp[component];
  if (layout.step == sample_size && !has_floats(descriptor) &&
      is_addressable(descriptor, component)) {
    return {reinterpret_cast<const std::byte*>(picture.data[layout.plane]),
            picture.linesize[layout.plane]};
  }
  const auto [height, width] = size;
  const ScratchRows rows = planes_[component].rows(height, width * sample_size);
  for (int y = 0; y < height; ++y) {
    if (sample_size == 1) {
      unpack_bytes(picture, descriptor, component, y, width, rows.row<std::uint8_t>(y));
    } else if (has_floats(descriptor)) {
      unpack_floats(picture, descriptor, component, y, width, rows.row<float>(y));
    } else {
      unpack_words(picture, descriptor, component, y, width, rows.row<std::uint16_t>(y));
    }
  }
  return {rows.data, rows.stride};
}

bool Unpacker::is_packed_rgb(const AVFrame& picture) {
  const AVPixFmtDescriptor& descriptor = describe(picture.format);
  return (descriptor.flags & AV_PIX_FMT_FLAG_RGB) != 0 && descriptor.comp[0].depth == 8 &&
         descriptor.comp[0].step >= 3;
}

void Unpacker::split_packed_rgb(const AVFrame& picture, OutputRows planes) {
  const AVPixFmtDescriptor& descriptor = describe(picture.format);
  const auto split = kernels::dispatch().kernels.move.split.at(descriptor.comp[0].step - 3);
  auto* const unwanted = planes_[kAlpha].rows(1, picture.width).row<std::uint8_t>(0);
  std::array out{unwanted, unwanted, unwanted, unwanted};
  for (std::ptrdiff_t y = 0; y < picture.height; ++y) {
    for (int c = 0; c < 3; ++c) {
      out.at(descriptor.comp[c].offset) =
          reinterpret_cast<std::uint8_t*>(planes.row(y) + c * planes.channel_stride);
    }
    split(picture.data[0] + y * picture.linesize[0], picture.width, out);
  }
}

PlanarPicture Unpacker::unpack(const AVFrame& picture) {
  const AVPixFmtDescriptor& descriptor = describe(picture.format);
  if (!has_plain_samples(descriptor) && !has_floats(descriptor)) {
    return unpack(swscale_.convert(picture));
  }
  PlanarPicture result{planar_format(picture)};
  if (has_floats(descriptor)) result.format.depth = 32;
  if (is_packed_rgb(picture)) {
    const ScratchRows rows = planes_[0].rows(std::size_t{3} * picture.height, picture.width);
    split_packed_rgb(picture, {rows.data, 3 * rows.stride, rows.stride});
    for (int c = 0; c < 3; ++c) result.planes[c] = {rows.row(c), 3 * rows.stride};
    return result;
  }
  for (int component = 0; component < result.format.plane_count(); ++component) {
    result.planes[component] = plane_of(picture, component, result.format.size_of_plane(component),
                                        result.format.sample_size());
  }
  return result;
}

/// In 4:2:0, rows 0 and 2 share chroma row 0, and rows 1 and 3 share chroma row 1.
void Unpacker::repeat_chroma_by_field(PlanarPicture& picture) {
  PlanarFormat& format = picture.format;
  const auto [count, width] = format.size_of_plane(1);
  const std::size_t bytes = static_cast<std::size_t>(width) * format.sample_size();
  for (int p = 1; p < 3; ++p) {
    const ScratchRows rows = field_chroma_[p - 1].rows(format.size.height, bytes);
    for (int y = 0; y < format.size.height; ++y) {
      const int own = 2 * (y / 2 >> format.chroma_rows.shift) + y % 2;
      std::memcpy(rows.row(y), picture.planes[p].row(own < count ? own : std::max(own - 2, 0)),
                  bytes);
    }
    picture.planes[p] = {rows.data, rows.stride};
  }
  format.chroma_rows = {};
}

PlanarPicture Unpacker::unpack_colours(const AVFrame& picture) {
  PlanarPicture result = unpack(picture);
  PlanarFormat& format = result.format;
  if (format.colour.model != Colour::Model::Yuv) return result;
  // The identity is only for 4:4:4. Elsewhere, it is what writers leave who never set the tag.
  if (format.colour.matrix == AVCOL_SPC_RGB && format.chroma_rows.shift == 0 &&
      format.chroma_columns.shift == 0) {
    format.colour.model = Colour::Model::Rgb;
    std::ranges::rotate(result.planes, result.planes.begin() + 2);  // from G, B, R
    return result;
  }
  if (format.chroma_rows.shift > 0 && av::notes_of(picture).woven) repeat_chroma_by_field(result);
  return has_nonlinear_matrix(format) ? undo_nonlinear_matrix(result, rgb_) : result;
}

PlanarPicture Unpacker::unpack_alpha(const AVFrame& picture) {
  const AVPixFmtDescriptor& descriptor = describe(picture.format);
  PlanarPicture alpha{{.size = {picture.height, picture.width}}};
  if ((descriptor.flags & AV_PIX_FMT_FLAG_ALPHA) == 0) {
    // Above the limited range's white, so that it clamps to exactly that after any filter.
    alpha.format.colour.full_range = false;
    std::byte* row = planes_[kAlpha].bytes(picture.width);
    std::memset(row, UINT8_MAX, picture.width);
    alpha.planes[0] = {row, 0};
    return alpha;
  }
  if (!has_plain_samples(descriptor)) {
    throw UnsupportedError(
        "", fmt::format("the alpha of {} cannot be read; ask for pixels=\"rgb\"", descriptor.name));
  }
  alpha.format.depth = descriptor.comp[0].depth;
  alpha.planes[0] = plane_of(picture, descriptor.nb_components == 2 ? 1 : kAlpha, alpha.format.size,
                             alpha.format.sample_size());
  return alpha;
}

}  // namespace surereel::detail
