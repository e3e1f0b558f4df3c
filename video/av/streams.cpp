#include "av/streams.h"

#include <cmath>

#include "av/colour_tags.h"
#include "av/compat.h"

namespace surereel::av {
namespace {

template <class Number>
std::optional<Number> if_positive(Number value) {
  return value > 0 && std::isfinite(static_cast<double>(value)) ? std::optional(value)
                                                                : std::nullopt;
}

std::optional<std::string> if_known(const char* name) {
  if (name == nullptr || std::string_view(name) == "unknown") return std::nullopt;
  return name;
}

Orientation orientation_of(const AVStream& stream) {
  const std::int32_t* matrix = display_matrix(stream);
  if (matrix == nullptr) return {};
  // The matrix sends (x, y) to (ax + cy, bx + dy), with y pointing down.
  double a = matrix[0];
  const double b = matrix[1];
  const bool mirrored = a * matrix[4] - b * matrix[3] < 0;
  if (mirrored) a = -a;
  const long clockwise_quarters = std::lround(std::atan2(b, a) / M_PI_2);
  return {static_cast<int>((4 - clockwise_quarters) % 4), mirrored};
}

StreamInfo describe_stream(AVFormatContext& context, const AVStream& stream) {
  const AVCodecParameters& codec = *stream.codecpar;
  StreamInfo info;
  info.index = stream.index;
  info.type = type_of(stream);
  info.codec = avcodec_get_name(codec.codec_id);
  info.time_base = {stream.time_base.num, stream.time_base.den};
  if (stream.start_time != AV_NOPTS_VALUE)
    info.start = to_seconds(stream.start_time, stream.time_base);
  info.duration = if_positive(to_seconds(stream.duration, stream.time_base));
  if (!info.duration) info.duration = if_positive(to_seconds(context.duration, {1, AV_TIME_BASE}));
  if (info.type == "video") info.fps = frame_rate_of(stream);
  if (info.type == "audio") {
    info.sample_rate = if_positive(codec.sample_rate);
    info.channels = if_positive(channel_count(codec));
    info.sample_format =
        if_known(av_get_sample_fmt_name(static_cast<AVSampleFormat>(codec.format)));
  }
  info.bit_rate = if_positive(codec.bit_rate);
  return info;
}

}  // namespace

std::vector<StreamInfo> describe_streams(const Container& container) {
  AVFormatContext& context = container.context();
  std::vector<StreamInfo> streams;
  for (const AVStream* stream : container.streams()) {
    streams.push_back(describe_stream(context, *stream));
  }
  for (const AVMediaType type : {AVMEDIA_TYPE_VIDEO, AVMEDIA_TYPE_AUDIO, AVMEDIA_TYPE_SUBTITLE}) {
    const int best = av_find_best_stream(&context, type, -1, -1, nullptr, 0);
    if (best >= 0) streams[best].best = true;
  }
  return streams;
}

std::optional<double> frame_rate_of(const AVStream& stream) {
  const std::optional<double> average = if_positive(av_q2d(stream.avg_frame_rate));
  return average ? average : if_positive(av_q2d(stream.r_frame_rate));
}

PictureFormat picture_format_of(const AVStream& stream) {
  const AVCodecParameters& codec = *stream.codecpar;
  return {{codec.height, codec.width}, orientation_of(stream), codec.format};
}

Info describe_video(const Container& container, AVStream& stream) {
  mend_colour_tags(*stream.codecpar, stream.codecpar->color_space);
  const AVCodecParameters& codec = *stream.codecpar;
  const PictureFormat format = picture_format_of(stream);
  Info info;
  info.streams = describe_streams(container);
  info.stream_index = stream.index;
  info.height = if_positive(format.upright_size().height);
  info.width = if_positive(format.upright_size().width);
  info.fps = info.streams[stream.index].fps;
  info.duration = info.streams[stream.index].duration;
  info.num_frames = if_positive(stream.nb_frames);
  info.codec = avcodec_get_name(codec.codec_id);
  if (const auto* pixels = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(codec.format))) {
    info.pixel_format = pixels->name;
    info.bit_depth = pixels->comp[0].depth;
  }
  info.color_space = if_known(av_color_space_name(codec.color_space));
  info.color_range = if_known(av_color_range_name(codec.color_range));
  info.color_primaries = if_known(av_color_primaries_name(codec.color_primaries));
  info.color_transfer = if_known(av_color_transfer_name(codec.color_trc));
  info.rotation = 90 * format.orientation.quarter_turns;
  info.mirrored = format.orientation.mirrored;
  const double aspect =
      av_q2d(av_guess_sample_aspect_ratio(&container.context(), &stream, nullptr));
  info.pixel_aspect = if_positive(format.orientation.quarter_turns % 2 == 0 ? aspect : 1 / aspect);
  return info;
}

}  // namespace surereel::av
