#include "convert/pixel_format.h"

#include <bit>
#include <string_view>

#include "av/picture_notes.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

using kernels::Siting;

bool has_flag(const AVPixFmtDescriptor& descriptor, std::uint64_t flags) {
  return (descriptor.flags & flags) != 0;
}

bool is_named(const AVPixFmtDescriptor& descriptor, std::string_view prefix) {
  return std::string_view(descriptor.name).starts_with(prefix);
}

Siting row_siting(AVChromaLocation place) {
  if (place == AVCHROMA_LOC_TOPLEFT || place == AVCHROMA_LOC_TOP) return Siting::First;
  if (place == AVCHROMA_LOC_BOTTOMLEFT || place == AVCHROMA_LOC_BOTTOM) return Siting::Last;
  return Siting::Center;
}

Siting column_siting(AVChromaLocation place) {
  const bool left = place == AVCHROMA_LOC_LEFT || place == AVCHROMA_LOC_TOPLEFT ||
                    place == AVCHROMA_LOC_BOTTOMLEFT;
  return left ? Siting::First : Siting::Center;
}

}  // namespace

const AVPixFmtDescriptor& describe(int pixel_format) {
  const AVPixFmtDescriptor* descriptor =
      av_pix_fmt_desc_get(static_cast<AVPixelFormat>(pixel_format));
  if (descriptor == nullptr || has_flag(*descriptor, AV_PIX_FMT_FLAG_HWACCEL)) {
    throw UnsupportedError("", "the picture's pixel format is unknown, or is not in main memory");
  }
  return *descriptor;
}

bool has_plain_samples(const AVPixFmtDescriptor& descriptor) {
  // XYZ has had a flag of its own only since FFmpeg 7.
  return !has_flag(descriptor, AV_PIX_FMT_FLAG_BAYER | AV_PIX_FMT_FLAG_FLOAT) &&
         !is_named(descriptor, "xyz") && descriptor.comp[0].depth >= 8 &&
         descriptor.comp[0].depth <= 16;
}

bool is_yuv(const AVPixFmtDescriptor& descriptor) {
  return has_plain_samples(descriptor) &&
         planar_format(descriptor, {}).colour.model != Colour::Model::Rgb;
}

bool is_addressable(const AVPixFmtDescriptor& descriptor, int component) {
  const AVComponentDescriptor& layout = descriptor.comp[component];
  const bool swapped =
      has_flag(descriptor, AV_PIX_FMT_FLAG_BE) != (std::endian::native == std::endian::big);
  // Packed words, such as x2rgb10's, hold other components in the spare bits.
  const bool alone =
      layout.depth % 8 == 0 || layout.step == 2 || has_flag(descriptor, AV_PIX_FMT_FLAG_PLANAR);
  return layout.shift == 0 && alone && (layout.depth == 8 || !swapped) &&
         !has_flag(descriptor, AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_BITSTREAM) &&
         !(component == 0 && is_named(descriptor, "uyyvyy411"));
}

PlanarFormat planar_format(const AVPixFmtDescriptor& descriptor, Size size) {
  using Model = Colour::Model;
  const Model model = has_flag(descriptor, AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL) ? Model::Rgb
                      : descriptor.nb_components >= 3                                 ? Model::Yuv
                                                                                      : Model::Gray;
  return {size,
          descriptor.comp[0].depth,
          {descriptor.log2_chroma_h},
          {descriptor.log2_chroma_w},
          {model}};
}

PlanarFormat planar_format(const AVFrame& picture) {
  const AVPixFmtDescriptor& descriptor = describe(picture.format);
  PlanarFormat format = planar_format(descriptor, {picture.height, picture.width});
  format.chroma_rows.siting = row_siting(picture.chroma_location);
  format.chroma_columns.siting = column_siting(picture.chroma_location);
  Colour& colour = format.colour;
  // As in swscale: RGB is always full, and untagged gray is full too.
  colour.full_range = colour.model == Colour::Model::Rgb ||
                      picture.color_range == AVCOL_RANGE_JPEG ||
                      ((colour.model == Colour::Model::Gray || is_named(descriptor, "yuvj")) &&
                       picture.color_range != AVCOL_RANGE_MPEG);
  const int noted = av::notes_of(picture).matrix;
  colour.matrix = noted != 0 ? noted : picture.colorspace;
  colour.primaries = picture.color_primaries;
  colour.transfer = picture.color_trc;
  return format;
}

}  // namespace surereel::detail
