#include "tools/copy/picture_copier.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "av/compat.h"
#include "convert/pixel_format.h"
#include "write/encoder_choice.h"

namespace surereel::detail {
namespace {

/// Chroma is resized as if it were centred, so its offset shrinks with the picture.
bool keeps_siting(const PlanarFormat& format, const Geometry& geometry) {
  const bool turned = geometry.transposed || geometry.rows.reversed || geometry.columns.reversed;
  return !turned && format.chroma_columns.shift == 1 &&
         geometry.columns.crop.length < 2 * geometry.columns.resized;
}

av::ColourTags tags_for_copy(const AVFrame& first, const Geometry& geometry, bool tone_map) {
  if (tone_map && av::hdr_name(first) != nullptr) {
    return {AVCOL_SPC_BT709, AVCOL_RANGE_MPEG, AVCOL_PRI_BT709, AVCOL_TRC_BT709,
            AVCHROMA_LOC_CENTER};
  }
  av::ColourTags tags{AVCOL_SPC_SMPTE170M, AVCOL_RANGE_MPEG, first.color_primaries, first.color_trc,
                      AVCHROMA_LOC_CENTER};
  if (!is_yuv(describe(first.format))) return tags;
  const PlanarFormat format = planar_format(first);
  // A decoder would take the copy for RGB by that tag.
  if (first.colorspace != AVCOL_SPC_RGB) tags.matrix = first.colorspace;
  if (format.colour.full_range) tags.range = AVCOL_RANGE_JPEG;
  if (keeps_siting(format, geometry)) tags.siting = first.chroma_location;
  return tags;
}

/// Whether times vary so much that reordering changes their span by a frame.
bool is_uneven(const Timeline& line) {
  if (line.ticks.size() < 3) return false;
  std::vector<std::int64_t> gaps(line.ticks.size());
  std::adjacent_difference(line.ticks.begin(), line.ticks.end(), gaps.begin());
  const auto [least, most] = std::minmax_element(gaps.begin() + 1, gaps.end());
  return 1.5 * static_cast<double>(*least) <= static_cast<double>(*most);
}

WriterOptions writer_options_for(const PicturePlan& plan, const AVFrame& first, Call& call) {
  const Timeline& line = plan.timeline;
  const double fps =
      static_cast<double>(line.frames.size()) / (line.end_time() - line.seconds_at(0));
  WriterOptions options{
      .fps = std::clamp(fps, 0.01, 1000.0), .video = plan.encoding, .num_threads = plan.threads};
  if (av::kMp4EndsByDecodingTime && is_uneven(line)) options.video.options["bf"] = "0";
  const char* const hdr = plan.tone_map ? nullptr : av::hdr_name(first);
  if (hdr == nullptr || describe(first.format).comp[0].depth <= 8) return options;
  if (takes_pixels(plan.encoder, AV_PIX_FMT_YUV420P10)) {
    options.video.options.emplace("pix_fmt", av_get_pix_fmt_name(AV_PIX_FMT_YUV420P10));
  } else {
    call.warn(WarningCode::Hdr,
              fmt::format("it is HDR ({}), and {} keeps only 8 bits of it, which may show bands; "
                          "tone_map maps it to SDR first",
                          hdr, plan.encoder.name));
  }
  return options;
}

}  // namespace

PictureCopier::PictureCopier(Muxer& muxer, const PicturePlan& plan, const AVFrame& first,
                             Call& call)
    : plan_(plan),
      to_rgb_({.size = plan.size, .tone_map = plan.tone_map, .layout = Layout::HWC}, plan.source,
              plan.pixel_limit, call.source()),
      geometry_(plan_geometry(to_rgb_.options(), plan.source)),
      encoder_(muxer, plan.size, writer_options_for(plan, first, call), call,
               Inheritance{plan.timeline.ticks_per_second,
                           tags_for_copy(first, geometry_, plan.tone_map), plan.pixel_aspect}) {}

bool PictureCopier::keeps_its_values(const AVFrame& picture) {
  const AVFrame& canvas = encoder_.canvas();
  const AVPixFmtDescriptor& pixels = describe(canvas.format);
  if (!is_yuv(describe(picture.format)) || !is_yuv(pixels) || !is_addressable(pixels, 0) ||
      av_pix_fmt_count_planes(static_cast<AVPixelFormat>(canvas.format)) != 3 ||
      (plan_.tone_map && av::hdr_name(picture) != nullptr)) {
    return false;
  }
  const Colour from = planar_format(picture).colour;
  const Colour to = planar_format(canvas).colour;
  return from.full_range == to.full_range &&
         (from.matrix == to.matrix || from.model == Colour::Model::Gray);
}

void PictureCopier::write(std::size_t place, const AVFrame& picture, Call& call) {
  if (keeps_its_values(picture)) {
    const PlanarPicture planar = unpacker_.unpack(picture);
    if (!scaler_ || scaler_->from() != planar.format) {
      scaler_.emplace(geometry_, planar.format, planar_format(encoder_.canvas()));
    }
    scaler_->run(planar.planes, encoder_.canvas());
  } else {
    const Tensor rgb = Tensor::empty(DType::UInt8, to_rgb_.specs().front().shape);
    to_rgb_.apply(picture, {{rgb.data_as<std::byte>()}}, call);
    encoder_.draw(rgb);
  }
  const std::vector<std::int64_t>& ticks = plan_.timeline.ticks;
  // An MP4 states the duration only of the picture that it stores last.
  const bool in_turn = place > 0 && place + 2 == plan_.timeline.frames.size();
  encoder_.send(ticks[place], ticks[place + 1] - ticks[place], in_turn, call);
}

}  // namespace surereel::detail
