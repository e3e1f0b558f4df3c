#include "write/picture_encoder.h"

#include <fmt/core.h>

#include <algorithm>
#include <climits>
#include <stdexcept>
#include <string_view>

#include "av/compat.h"
#include "av/streams.h"

namespace surereel::detail {
namespace {

void require_whole_chroma(const AVCodecContext& encoder) {
  const AVPixFmtDescriptor& pixels = *av_pix_fmt_desc_get(encoder.pix_fmt);
  const bool whole = encoder.width % (1 << pixels.log2_chroma_w) == 0 &&
                     encoder.height % (1 << pixels.log2_chroma_h) == 0;
  // These two crop in whole chroma samples, and some of their encoders round without a word.
  if (whole || (encoder.codec_id != AV_CODEC_ID_H264 && encoder.codec_id != AV_CODEC_ID_HEVC)) {
    return;
  }
  throw std::invalid_argument(fmt::format(
      "{} needs an even width and height with {}, not the odd size {} x {}; read "
      "with multiple_of=2, crop or pad the pictures, or set the option pix_fmt to yuv444p",
      encoder.codec->name, pixels.name, encoder.width, encoder.height));
}

/// The matrix is BT.601 at any size: that is what decoders assume where a tag is lost or ignored.
void tag_colour(AVCodecContext& encoder) {
  const AVPixFmtDescriptor& pixels = *av_pix_fmt_desc_get(encoder.pix_fmt);
  const bool rgb = (pixels.flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) != 0;
  const bool full = rgb || pixels.nb_components < 3 || encoder.codec_id == AV_CODEC_ID_MJPEG ||
                    std::string_view(pixels.name).starts_with("yuvj");
  encoder.colorspace = rgb ? AVCOL_SPC_RGB : AVCOL_SPC_SMPTE170M;
  encoder.color_range = full ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
  encoder.color_primaries = AVCOL_PRI_BT709;
  encoder.color_trc = AVCOL_TRC_BT709;
  // Each block of pixels is averaged.
  if (pixels.log2_chroma_w > 0) encoder.chroma_sample_location = AVCHROMA_LOC_CENTER;
}

void inherit_tags(AVCodecContext& encoder, const av::ColourTags& tags) {
  encoder.color_primaries = tags.primaries;
  encoder.color_trc = tags.transfer;
  // RGB, gray and JPEG leave no choice of these.
  if (encoder.color_range == AVCOL_RANGE_JPEG) return;
  encoder.colorspace = tags.matrix;
  encoder.color_range = tags.range;
  encoder.chroma_sample_location = tags.siting;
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

OutputStream open_picture_stream(Muxer& muxer, const PictureEncoding& stream, Call& call) {
  av::OptionMap options = stream.options;
  av::CodecContextPtr encoder = muxer.make_encoder(*stream.codec);
  const auto [height, width] = stream.size;
  encoder->width = width;
  encoder->height = height;
  encoder->pix_fmt = stream.pixels;
  encoder->framerate = rate_as_fraction(stream.fps);
  encoder->time_base = stream.tick();
  encoder->sample_aspect_ratio = av_d2q(stream.pixel_aspect, 255);
  encoder->thread_count = stream.threads;
  require_whole_chroma(*encoder);
  tag_colour(*encoder);
  if (stream.tags) inherit_tags(*encoder, *stream.tags);
  if (av::kX264LosesSiting) tell_x264_the_siting(*encoder, options);
  if (av::kMp4EndsByDecodingTime && stream.uneven) options["bf"] = "0";
  scale_default_bit_rate(*encoder, stream.fps);
  const bool odd = width % 2 != 0 || height % 2 != 0;
  const std::string settings =
      fmt::format("{}{} x {} at {:g} fps", odd ? "the odd size " : "", width, height, stream.fps);
  return muxer.add_stream(std::move(encoder), options, settings, call);
}

constexpr int kRowAlignment = 64;

/// Encoders read whole blocks, past the last row.
int padded_height(const AVCodecContext& encoder) { return (encoder.height + 31) / 32 * 32; }

int bytes_of_picture(const AVCodecContext& encoder) {
  const int bytes = av_image_get_buffer_size(encoder.pix_fmt, encoder.width, padded_height(encoder),
                                             kRowAlignment);
  if (bytes < 0) throw std::invalid_argument("the pictures are too large for FFmpeg");
  return bytes + AVPALETTE_SIZE + kRowAlignment;
}

/// Enough for a model's usual batch of 1080p to wait whole.
std::size_t queue_depth(const AVCodecContext& encoder, int most) {
  constexpr int kQueueBytes = 64 << 20;
  return std::min(std::max(kQueueBytes / bytes_of_picture(encoder), 2), most);
}

}  // namespace

PictureEncoder::PictureEncoder(Muxer& muxer, const PictureEncoding& stream, Call& call)
    : muxer_(muxer),
      free_times_(stream.ticks_per_second > 0),
      threads_(stream.threads),
      output_(open_picture_stream(muxer, stream, call)),
      buffers_(av::allocated(av_buffer_pool_init(bytes_of_picture(*output_.encoder), nullptr))),
      queue_(*output_.encoder, queue_depth(*output_.encoder, stream.most_queued), call.source()) {
  static_cast<void>(new_picture());
}

AVFrame& PictureEncoder::new_picture() {
  const AVCodecContext& encoder = *output_.encoder;
  av_frame_unref(picture_.get());
  AVFrame& frame = *picture_;
  frame.width = encoder.width;
  frame.height = encoder.height;
  frame.format = encoder.pix_fmt;
  frame.quality = encoder.global_quality;
  frame.sample_aspect_ratio = encoder.sample_aspect_ratio;
  // The caller's options may have changed the tags that were set.
  av::set_tags(frame, {encoder.colorspace, encoder.color_range, encoder.color_primaries,
                       encoder.color_trc, encoder.chroma_sample_location});
  frame.buf[0] = av::allocated(av_buffer_pool_get(buffers_.get()));
  av_image_fill_arrays(frame.data, frame.linesize, frame.buf[0]->data, encoder.pix_fmt,
                       encoder.width, padded_height(encoder), kRowAlignment);
  return frame;
}

void PictureEncoder::send(std::int64_t ticks, Call& call) {
  constexpr std::size_t kHeld = 2;
  pass_on_all_but(kHeld, call);
  if (count_ == 0) first_ticks_ = ticks;
  av::FramePtr frame = av::share(*picture_);
  frame->pts = ticks - first_ticks_;
  if (!held_.empty()) durations_[held_.back()->pts] = frame->pts - held_.back()->pts;
  held_.push_back(std::move(frame));
  ++count_;
}

void PictureEncoder::pass_on_all_but(std::size_t count, Call& call) {
  while (held_.size() > count) {
    call.check();
    if (queue_.offer(held_.front())) held_.pop_front();
    mux_packets(call);
  }
}

void PictureEncoder::mux_packets(const Call& call) {
  const AVRational tick = output_.encoder->time_base;
  while (const av::PacketPtr packet = queue_.take()) {
    // Without a length for the last picture, an MP4's edit list may hide it.
    if (const auto known = durations_.extract(packet->pts)) packet->duration = known.mapped();
    if (packet->pts != AV_NOPTS_VALUE) packet->pts += first_ticks_;
    if (packet->dts != AV_NOPTS_VALUE) {
      packet->dts += first_ticks_;
      muxed_until_ = av::to_seconds(packet->dts, tick);
    }
    muxer_.write(*packet, tick, *output_.stream, call);
  }
}

void PictureEncoder::end_at(std::int64_t ticks, Call& call) {
  durations_[held_.back()->pts] = ticks - first_ticks_ - held_.back()->pts;
  // An MP4 states the duration only of the picture that it stores last, so that must be the last.
  if (free_times_ && count_ > 2) held_.end()[-2]->pict_type = AV_PICTURE_TYPE_P;
  held_.emplace_back();
  pass_on_all_but(0, call);
}

bool PictureEncoder::drain(Call& call) {
  call.check();
  const bool ended = queue_.await_end();
  mux_packets(call);
  return ended;
}

}  // namespace surereel::detail
