#include "write/picture_encoder.h"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <cstring>
#include <stdexcept>
#include <string_view>

#include "av/compat.h"
#include "surereel/error.h"
#include "write/encoder_choice.h"

namespace surereel::detail {
namespace {

/// Takes the caller's choice out of `options`, under the command line's name or the library's.
AVPixelFormat choose_pixel_format(const AVCodec& codec, av::OptionMap& options) {
  const AVPixelFormat* formats = av::inputs_of(codec).pixel_formats;
  for (const char* key : {"pix_fmt", "pixel_format"}) {
    const auto named = options.extract(key);
    if (!named) continue;
    const AVPixelFormat format = av_get_pix_fmt(named.mapped().c_str());
    if (format != AV_PIX_FMT_NONE && takes_pixels(codec, format)) return format;
    throw std::invalid_argument(
        fmt::format(R"({} does not take the pixel format "{}")", codec.name, named.mapped()));
  }
  if (codec.id == AV_CODEC_ID_MJPEG && takes_pixels(codec, AV_PIX_FMT_YUVJ420P)) {
    return AV_PIX_FMT_YUVJ420P;
  }
  if (takes_pixels(codec, AV_PIX_FMT_YUV420P)) return AV_PIX_FMT_YUV420P;
  // swscale cannot choose a palette, so GIF takes its fixed one.
  if (codec.id == AV_CODEC_ID_GIF) return formats[0];
  return avcodec_find_best_pix_fmt_of_list(formats, AV_PIX_FMT_RGB24, 0, nullptr);
}

void require_whole_chroma(const AVCodecContext& encoder) {
  const AVPixFmtDescriptor& pixels = *av_pix_fmt_desc_get(encoder.pix_fmt);
  const bool whole = encoder.width % (1 << pixels.log2_chroma_w) == 0 &&
                     encoder.height % (1 << pixels.log2_chroma_h) == 0;
  // These two crop in whole chroma samples, and some of their encoders round without a word.
  if (whole || (encoder.codec_id != AV_CODEC_ID_H264 && encoder.codec_id != AV_CODEC_ID_HEVC)) {
    return;
  }
  throw std::invalid_argument(
      fmt::format("{} needs an even width and height with {}, not the odd size {} x {}; crop or "
                  "pad the pictures, or set the option pix_fmt to yuv444p",
                  encoder.codec->name, pixels.name, encoder.width, encoder.height));
}

/// The matrix is BT.601 at any size: that is what decoders assume where a tag is lost or ignored.
void tag_colour(AVCodecContext& encoder) {
  const AVPixFmtDescriptor& pixels = *av_pix_fmt_desc_get(encoder.pix_fmt);
  const bool rgb = (pixels.flags & AV_PIX_FMT_FLAG_RGB) != 0;
  const bool full = rgb || pixels.nb_components < 3 || encoder.codec_id == AV_CODEC_ID_MJPEG ||
                    std::string_view(pixels.name).starts_with("yuvj");
  encoder.colorspace = rgb ? AVCOL_SPC_RGB : AVCOL_SPC_SMPTE170M;
  encoder.color_range = full ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
  encoder.color_primaries = AVCOL_PRI_BT709;
  encoder.color_trc = AVCOL_TRC_BT709;
  // swscale averages each block of pixels.
  if (pixels.log2_chroma_w > 0) encoder.chroma_sample_location = AVCHROMA_LOC_CENTER;
}

void inherit(AVCodecContext& encoder, const Inheritance& inherited) {
  encoder.time_base = {1, inherited.ticks_per_second};
  encoder.sample_aspect_ratio = av_d2q(inherited.pixel_aspect, 255);
  encoder.color_primaries = inherited.tags.primaries;
  encoder.color_trc = inherited.tags.transfer;
  // RGB, gray and JPEG leave no choice of these.
  if (encoder.color_range == AVCOL_RANGE_JPEG) return;
  encoder.colorspace = inherited.tags.matrix;
  encoder.color_range = inherited.tags.range;
  encoder.chroma_sample_location = inherited.tags.siting;
}

void tell_x264_the_siting(const AVCodecContext& encoder, av::OptionMap& options) {
  const int siting = encoder.chroma_sample_location;
  if (std::string_view(encoder.codec->name) != "libx264" || siting <= AVCHROMA_LOC_LEFT) return;
  // The caller's own come later, and so prevail.
  std::string& own = options["x264-params"];
  own = fmt::format("chromaloc={}{}{}", siting - AVCHROMA_LOC_LEFT, own.empty() ? "" : ":", own);
}

/// An encoder with no default of its own gets FFmpeg's 200 kbit/s, whatever the size.
void scale_default_bit_rate(AVCodecContext& encoder, double fps) {
  if (encoder.bit_rate <= 0) return;
  constexpr double kBitsPerPixel = 0.4;
  const double rate = std::min(kBitsPerPixel * encoder.width * encoder.height * fps, 1e9);
  encoder.bit_rate = std::max(encoder.bit_rate, static_cast<std::int64_t>(rate));
  const double tolerance = static_cast<double>(encoder.bit_rate) * std::max(1.0, 2 / fps);
  encoder.bit_rate_tolerance =
      static_cast<int>(std::clamp<double>(tolerance, encoder.bit_rate_tolerance, INT_MAX));
}

av::FramePtr make_picture(const AVCodecContext& encoder, AVPixelFormat format) {
  av::FramePtr frame = av::make_frame();
  frame->width = encoder.width;
  frame->height = encoder.height;
  frame->format = format;
  frame->colorspace = encoder.colorspace;
  frame->color_range = encoder.color_range;
  frame->color_primaries = encoder.color_primaries;
  frame->color_trc = encoder.color_trc;
  if (av_frame_get_buffer(frame.get(), 64) < 0) throw std::bad_alloc();
  return frame;
}

/// Follows the encoder's tags, which the caller's options may have changed.
av::ScalerPtr make_rgb_scaler(const AVCodecContext& encoder, Call& call) {
  av::ScalerPtr scaler(av::allocated(sws_alloc_context()));
  const int full = encoder.color_range == AVCOL_RANGE_JPEG ? 1 : 0;
  const std::pair<const char*, int> settings[] = {
      {"srcw", encoder.width},
      {"srch", encoder.height},
      {"src_format", AV_PIX_FMT_RGB24},
      {"dstw", encoder.width},
      {"dsth", encoder.height},
      {"dst_format", encoder.pix_fmt},
      {"dst_range", full},
      {"sws_flags", SWS_AREA | SWS_ACCURATE_RND},
  };
  for (const auto& [key, value] : settings) av_opt_set_int(scaler.get(), key, value, 0);
  if (sws_init_context(scaler.get(), nullptr, nullptr) < 0) {
    throw UnsupportedError(call.source(),
                           fmt::format("FFmpeg cannot convert RGB to {}; choose another pix_fmt",
                                       av_get_pix_fmt_name(encoder.pix_fmt)));
  }
  const int* matrix = sws_getCoefficients(encoder.colorspace);
  sws_setColorspaceDetails(scaler.get(), matrix, 1, matrix, full, 0, 1 << 16, 1 << 16);
  return scaler;
}

/// swscale reads past the end of a row, so it gets padded rows of our own.
void copy_rows(const Tensor& picture, AVFrame& rgb) {
  const Shape& strides = picture.strides();
  for (int y = 0; y < rgb.height; ++y) {
    const std::uint8_t* from = picture.data_as<std::uint8_t>() + y * strides[0];
    std::uint8_t* to = rgb.data[0] + std::ptrdiff_t{y} * rgb.linesize[0];
    if (strides[1] == 3 && strides[2] == 1) {
      std::memcpy(to, from, std::size_t{3} * rgb.width);
      continue;
    }
    for (int x = 0; x < rgb.width; ++x) {
      for (int c = 0; c < 3; ++c) *to++ = from[x * strides[1] + c * strides[2]];
    }
  }
}

}  // namespace

PictureEncoder::PictureEncoder(Muxer& muxer, Size size, const WriterOptions& options, Call& call,
                               const std::optional<Inheritance>& inherited)
    : muxer_(muxer), threads_(options.num_threads) {
  const AVCodec& codec =
      choose_encoder(options.video.codec, AVMEDIA_TYPE_VIDEO, muxer.container(), call);
  av::OptionMap codec_options = options.video.options;
  av::CodecContextPtr encoder = muxer.make_encoder(codec);
  encoder->width = size.width;
  encoder->height = size.height;
  encoder->pix_fmt = choose_pixel_format(codec, codec_options);
  // MPEG-4 stores its clock in 16 bits, which still holds 60000/1001.
  encoder->framerate = av_d2q(options.fps, 65535);
  encoder->time_base = av_inv_q(encoder->framerate);
  encoder->thread_count = threads_.count();
  require_whole_chroma(*encoder);
  tag_colour(*encoder);
  if (inherited) inherit(*encoder, *inherited);
  if (av::kX264LosesSiting) tell_x264_the_siting(*encoder, codec_options);
  scale_default_bit_rate(*encoder, options.fps);
  const bool odd = size.width % 2 != 0 || size.height % 2 != 0;
  const std::string settings = fmt::format("{}{} x {} at {:g} fps", odd ? "the odd size " : "",
                                           size.width, size.height, options.fps);
  output_ = muxer.add_stream(std::move(encoder), codec_options, settings, call);
  scaler_ = make_rgb_scaler(*output_.encoder, call);
  rgb_ = make_picture(*output_.encoder, AV_PIX_FMT_RGB24);
  converted_ = make_picture(*output_.encoder, output_.encoder->pix_fmt);
}

AVFrame& PictureEncoder::canvas() {
  if (av_frame_is_writable(converted_.get()) == 0) {
    converted_ = make_picture(*output_.encoder, output_.encoder->pix_fmt);
  }
  return *converted_;
}

void PictureEncoder::draw(const Tensor& picture) {
  copy_rows(picture, *rgb_);
  const AVFrame& out = canvas();
  sws_scale(scaler_.get(), rgb_->data, rgb_->linesize, 0, rgb_->height, out.data, out.linesize);
}

void PictureEncoder::send(std::int64_t ticks, std::int64_t duration, bool in_turn, Call& call) {
  ++count_;
  converted_->pts = ticks;
  converted_->quality = output_.encoder->global_quality;
  converted_->pict_type = in_turn ? AV_PICTURE_TYPE_P : AV_PICTURE_TYPE_NONE;
  output_.durations[ticks] = duration;
  muxer_.encode(output_, converted_.get(), call);
}

void PictureEncoder::write(const Tensor& picture, Call& call) {
  draw(picture);
  send(count_, 1, false, call);
}

void PictureEncoder::finish(Call& call) {
  if (count_ == 0) throw std::invalid_argument("a video needs at least one picture");
  muxer_.encode(output_, nullptr, call);
}

}  // namespace surereel::detail
