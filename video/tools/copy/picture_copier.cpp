#include "tools/copy/picture_copier.h"

#include <fmt/core.h>

#include <utility>

#include "av/picture_notes.h"
#include "convert/pixel_format.h"
#include "surereel/error.h"
#include "tools/copy/settings.h"
#include "write/encoder_choice.h"
#include "write/pixel_choice.h"

namespace surereel::detail {
namespace {

/// Chroma is resized as if it were centred, so its offset shrinks with the picture.
bool keeps_siting(const PlanarFormat& format, const Geometry& geometry) {
  const bool turned = geometry.transposed || geometry.rows.reversed || geometry.columns.reversed;
  return !turned && format.chroma_columns.shift == 1 &&
         geometry.columns.crop.length < 2 * geometry.columns.resized;
}

/// Whether all of the resized picture is output, and nothing else.
bool shows_all(const Geometry& geometry) {
  return geometry.rows.kept.length == geometry.rows.resized &&
         geometry.columns.kept.length == geometry.columns.resized &&
         geometry.canvas == geometry.output_size();
}

/// Whether RGB can be converted to it.
bool is_usual_matrix(AVColorSpace matrix) {
  return matrix == AVCOL_SPC_BT709 || matrix == AVCOL_SPC_UNSPECIFIED ||
         matrix == AVCOL_SPC_BT470BG || matrix == AVCOL_SPC_SMPTE170M ||
         matrix == AVCOL_SPC_BT2020_NCL;
}

av::ColourTags tags_for_copy(const AVFrame& first, const Geometry& geometry, bool maps,
                             bool lossless) {
  if (maps) {
    return {AVCOL_SPC_BT709, AVCOL_RANGE_MPEG, AVCOL_PRI_BT709, AVCOL_TRC_BT709,
            AVCHROMA_LOC_CENTER};
  }
  av::ColourTags tags{
      first.color_primaries == AVCOL_PRI_BT2020 ? AVCOL_SPC_BT2020_NCL : AVCOL_SPC_SMPTE170M,
      AVCOL_RANGE_MPEG, first.color_primaries, first.color_trc, AVCHROMA_LOC_CENTER};
  if (!is_yuv(describe(first.format))) return tags;
  const PlanarFormat format = planar_format(first);
  const bool by_planes = shows_all(geometry);
  if (format.colour.matrix == first.colorspace &&
      (is_usual_matrix(first.colorspace) ||
       (lossless && by_planes && first.colorspace != AVCOL_SPC_RGB))) {
    tags.matrix = first.colorspace;
  }
  if (format.colour.full_range) tags.range = AVCOL_RANGE_JPEG;
  if (by_planes && keeps_siting(format, geometry)) tags.siting = first.chroma_location;
  return tags;
}

/// Whether every row of chroma stays in its own field.
bool keeps_rows(const Geometry& geometry) {
  const Axis& rows = geometry.rows;
  return shows_all(geometry) && !geometry.transposed && !rows.reversed && !rows.resizes() &&
         rows.crop.start % 4 == 0 && rows.crop.length % 4 == 0;
}

/// FFmpeg's versions keep that in different fields, so all is copied and the rest put back.
void copy_field_order(const AVFrame& from, AVFrame& to) {
  const av::ColourTags tags = av::tags_of(to);
  const AVRational pixel_aspect = to.sample_aspect_ratio;
  const int quality = to.quality;
  if (av_frame_copy_props(&to, &from) < 0) throw std::bad_alloc();
  while (to.nb_side_data > 0) av_frame_remove_side_data(&to, to.side_data[0]->type);
  av::set_notes(to, {});
  av::set_tags(to, tags);
  to.sample_aspect_ratio = pixel_aspect;
  to.quality = quality;
  to.pict_type = AV_PICTURE_TYPE_NONE;
}

PixelNeeds needs_of(const AVFrame& first, const Geometry& geometry, const AVCodec& encoder,
                    std::optional<bool> tone_map) {
  const bool hdr = av::hdr_name(first) != nullptr;
  PixelNeeds needs{.given = planar_format(first),
                   .lossless = is_lossless(encoder),
                   .hdr = hdr && tone_map != true};
  needs.alpha = needs.lossless && (describe(first.format).flags & AV_PIX_FMT_FLAG_ALPHA) != 0;
  // So each field keeps its own chroma, with no flag to say so.
  if (av::notes_of(first).woven) needs.given.chroma_rows.shift = 0;
  if (geometry.transposed) std::swap(needs.given.chroma_rows, needs.given.chroma_columns);
  if (first.colorspace == AVCOL_SPC_RGB && needs.given.colour.model == Colour::Model::Yuv) {
    needs.given.colour.model = Colour::Model::Rgb;
  }
  if (hdr && tone_map == true) needs.given = {.colour = {Colour::Model::Rgb}};
  return needs;
}

}  // namespace

PictureCopier::PictureCopier(PictureEncoding stream, const AVOutputFormat& container,
                             const av::PictureFormat& source, const AVFrame& first,
                             const CopyOptions& copy, std::int64_t pixel_limit, const Call& call)
    : stream_(std::move(stream)) {
  const AVCodec& encoder = *stream_.codec;
  auto [options, pixel_aspect] = shape_of_copy(source, copy, encoder);
  // This refuses a crop that does not fit.
  stream_.size = Recipe(options, source, pixel_limit, call.source()).output_size();
  stream_.pixel_aspect = pixel_aspect;
  geometry_ = plan_geometry(options, source);

  const PixelNeeds needs = needs_of(first, geometry_, encoder, copy.tone_map);
  const std::optional<AVPixelFormat> asked = take_pixel_option(encoder, stream_.options);
  stream_.pixels = asked ? *asked : choose_pixel_format(encoder, container, needs);
  const AVPixFmtDescriptor& pixels = describe(stream_.pixels);
  const int depth = pixels.comp[0].depth;
  keeps_hdr_ = needs.hdr && !copy.tone_map && (depth >= 10 || (needs.lossless && !asked));
  tone_map_ = copy.tone_map.value_or(!keeps_hdr_);
  stream_.tags =
      tags_for_copy(first, geometry_, tone_map_ && av::hdr_name(first) != nullptr, needs.lossless);

  keeps_fields_ = av::notes_of(first).woven && std::string_view(encoder.name) == "libx264" &&
                  pixels.log2_chroma_h == 1 && keeps_rows(geometry_) &&
                  is_usual_matrix(first.colorspace) &&
                  !(tone_map_ && av::hdr_name(first) != nullptr);
  if (keeps_fields_) stream_.options["flags"] += "+ildct+ilme";

  const Colour::Model model = planar_format(pixels, {}).colour.model;
  const bool alpha = model == Colour::Model::Rgb && (pixels.flags & AV_PIX_FMT_FLAG_ALPHA) != 0;
  options.pixels = model == Colour::Model::Gray ? Pixels::Gray : alpha ? Pixels::Rgba : Pixels::Rgb;
  options.tone_map = tone_map_;
  options.dtype = depth > 8 ? DType::UInt16 : DType::UInt8;
  options.layout = Layout::HWC;
  to_tensor_ = std::make_unique<Recipe>(options, source, pixel_limit, call.source());
}

bool PictureCopier::keeps_its_values(const AVFrame& picture, const AVFrame& canvas) const {
  if (!is_yuv(describe(picture.format)) || !is_plain_yuv(stream_.pixels) || !shows_all(geometry_) ||
      (tone_map_ && av::hdr_name(picture) != nullptr)) {
    return false;
  }
  const av::PictureNotes notes = av::notes_of(picture);
  if (notes.orientation || (notes.woven && !is_usual_matrix(picture.colorspace))) return false;
  const Colour from = planar_format(picture).colour;
  const Colour to = planar_format(canvas).colour;
  return from.full_range == to.full_range &&
         (from.matrix == to.matrix || from.model == Colour::Model::Gray);
}

void PictureCopier::draw(const AVFrame& picture, OutputFile& file, Call& call) {
  if (keeps_hdr_ && picture.color_trc != file.picture().color_trc) {
    throw UnsupportedError(call.source(),
                           "only a part of it is HDR of one kind, so one stream cannot "
                           "keep that; tone_map=True maps it to SDR");
  }
  if (keeps_its_values(picture, file.picture())) {
    const bool by_field = av::notes_of(picture).woven && !keeps_fields_;
    const PlanarPicture planar =
        by_field ? unpacker_.unpack_colours(picture) : unpacker_.unpack(picture);
    if (!scaler_ || scaler_->from() != planar.format) {
      scaler_.emplace(geometry_, planar.format, planar_format(file.picture()));
    }
    AVFrame& out = file.new_picture();
    if (keeps_fields_) copy_field_order(picture, out);
    scaler_->run(planar.planes, out);
  } else {
    const TensorSpec& spec = to_tensor_->specs().front();
    const Tensor tensor = Tensor::empty(spec.dtype, spec.shape);
    to_tensor_->apply(picture, {{tensor.data_as<std::byte>()}}, call);
    file.draw(tensor, call);
  }
}

}  // namespace surereel::detail
