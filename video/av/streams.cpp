#include "av/streams.h"

#include <algorithm>
#include <cmath>

#include "av/compat.h"

namespace surereel::av {
namespace {

Orientation orientation_of(const AVStream& stream) {
  const auto* matrix = reinterpret_cast<const std::int32_t*>(
      side_data_of(stream, AV_PKT_DATA_DISPLAYMATRIX, 9 * sizeof(std::int32_t)));
  if (matrix == nullptr) return {};
  // The matrix sends (x, y) to (ax + cy, bx + dy), with y pointing down.
  double a = matrix[0];
  const double b = matrix[1];
  const bool mirrored = a * matrix[4] - b * matrix[3] < 0;
  if (mirrored) a = -a;
  const double clockwise_quarters = std::atan2(b, a) / M_PI_2;
  return {static_cast<int>((4 - std::lround(clockwise_quarters)) % 4), mirrored,
          std::abs(clockwise_quarters - std::round(clockwise_quarters)) > detail::kMostSlant};
}

Margins margins_of(const AVStream& stream) {
  const std::uint8_t* crop = container_crop(stream);
  if (crop == nullptr) return {};
  const auto side = [&](std::size_t place) {
    return static_cast<int>(
        std::min<std::uint64_t>(detail::little_endian({crop + 4 * place, 4}), INT32_MAX / 2));
  };
  return {side(0), side(1), side(2), side(3)};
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
  const AVRational aspect =
      stream.sample_aspect_ratio.num > 0 ? stream.sample_aspect_ratio : codec.sample_aspect_ratio;
  return {{codec.height, codec.width},
          orientation_of(stream),
          codec.format,
          margins_of(stream),
          {aspect.num, aspect.den}};
}

}  // namespace surereel::av
