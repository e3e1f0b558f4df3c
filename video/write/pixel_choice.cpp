#include "write/pixel_choice.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>
#include <string_view>
#include <tuple>
#include <vector>

#include "av/compat.h"
#include "convert/pixel_format.h"
#include "write/encoder_choice.h"

namespace surereel::detail {
namespace {

using Model = Colour::Model;

bool takes_pixels(const AVCodec& encoder, AVPixelFormat wanted) {
  const AVPixelFormat* format = av::inputs_of(encoder).pixel_formats;
  if (format == nullptr) return true;
  while (*format != wanted && *format != AV_PIX_FMT_NONE) ++format;
  return *format == wanted;
}

bool has_alpha_plane(const AVPixFmtDescriptor& pixels) {
  return (pixels.flags & AV_PIX_FMT_FLAG_ALPHA) != 0;
}

AVPixelFormat lossless_pixel_format(const AVCodec& encoder, const AVOutputFormat& container,
                                    const PixelNeeds& needs) {
  // Raw video takes any format, but AVI can name only one order of RGB.
  std::vector<AVPixelFormat> formats{AV_PIX_FMT_BGR24};
  for (const AVPixFmtDescriptor* each = nullptr; (each = av_pix_fmt_desc_next(each)) != nullptr;) {
    formats.push_back(av_pix_fmt_desc_get_id(each));
  }
  std::erase_if(formats, [&](AVPixelFormat format) {
    const bool has_no_name =
        encoder.id == AV_CODEC_ID_RAWVIDEO && is_mp4(container) && !is_quicktime_raw(format);
    return has_no_name || !takes_pixels(encoder, format) || !keeps_pixels(format, needs);
  });
  if (formats.empty()) {
    throw std::invalid_argument(
        fmt::format("{} has no pixel format that keeps these {}-bit pictures whole; use ffv1 in a "
                    ".mkv, or set the option pix_fmt to accept a loss",
                    encoder.name, needs.given.depth));
  }
  return std::ranges::min(formats, {}, [&](AVPixelFormat format) {
    const PlanarFormat planes = planar_format(describe(format), {});
    return std::tuple(planes.colour.model != needs.given.colour.model, planes.depth,
                      has_alpha_plane(describe(format)));
  });
}

}  // namespace

std::optional<AVPixelFormat> take_pixel_option(const AVCodec& encoder, av::OptionMap& options) {
  for (const char* key : {"pix_fmt", "pixel_format"}) {
    const auto named = options.extract(key);
    if (!named) continue;
    const AVPixelFormat format = av_get_pix_fmt(named.mapped().c_str());
    if (format != AV_PIX_FMT_NONE && takes_pixels(encoder, format)) return format;
    throw std::invalid_argument(
        fmt::format(R"({} does not take the pixel format "{}")", encoder.name, named.mapped()));
  }
  return std::nullopt;
}

AVPixelFormat choose_pixel_format(const AVCodec& encoder, const AVOutputFormat& container,
                                  const PixelNeeds& needs) {
  if (needs.lossless) return lossless_pixel_format(encoder, container, needs);
  if (encoder.id == AV_CODEC_ID_GIF) return AV_PIX_FMT_PAL8;
  if (encoder.id == AV_CODEC_ID_MJPEG && takes_pixels(encoder, AV_PIX_FMT_YUVJ420P)) {
    return AV_PIX_FMT_YUVJ420P;
  }
  if (needs.hdr && takes_pixels(encoder, AV_PIX_FMT_YUV420P10)) return AV_PIX_FMT_YUV420P10;
  if (takes_pixels(encoder, AV_PIX_FMT_YUV420P)) return AV_PIX_FMT_YUV420P;
  return avcodec_find_best_pix_fmt_of_list(av::inputs_of(encoder).pixel_formats,
                                           needs.hdr ? AV_PIX_FMT_RGB48 : AV_PIX_FMT_RGB24, 0,
                                           nullptr);
}

bool keeps_pixels(AVPixelFormat format, const PixelNeeds& needs) {
  const AVPixFmtDescriptor& pixels = *av_pix_fmt_desc_get(format);
  if (!has_plain_samples(pixels) || (pixels.flags & AV_PIX_FMT_FLAG_PAL) != 0 ||
      (needs.alpha && !has_alpha_plane(pixels))) {
    return false;
  }
  const PlanarFormat planes = planar_format(pixels, {});
  const PlanarFormat& given = needs.given;
  // RGB holds whatever a reader would give.
  const bool same = planes.colour.model == given.colour.model && !needs.alpha &&
                    planes.chroma_rows.shift == given.chroma_rows.shift &&
                    planes.chroma_columns.shift == given.chroma_columns.shift &&
                    (given.colour.model == Model::Gray ||
                     (is_plain_yuv(format) && !std::string_view(pixels.name).starts_with("yuvj")));
  return planes.depth >= given.depth && (planes.colour.model == Model::Rgb || same);
}

bool is_quicktime_raw(AVPixelFormat format) {
  return format == AV_PIX_FMT_GRAY8 || format == AV_PIX_FMT_RGB24 || format == AV_PIX_FMT_RGBA;
}

bool is_plain_yuv(AVPixelFormat format) {
  const AVPixFmtDescriptor& pixels = describe(format);
  return is_yuv(pixels) && is_addressable(pixels, 0) && av_pix_fmt_count_planes(format) == 3;
}

}  // namespace surereel::detail
