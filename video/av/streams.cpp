#include "av/streams.h"

#include <fmt/ranges.h>

#include <charconv>
#include <cmath>
#include <map>
#include <stdexcept>

#include "av/colour_tags.h"
#include "av/compat.h"
#include "surereel/error.h"

namespace surereel::av {
namespace {

std::string type_of(const AVStream& stream) {
  switch (stream.codecpar->codec_type) {
    case AVMEDIA_TYPE_VIDEO:
      return (stream.disposition & AV_DISPOSITION_ATTACHED_PIC) != 0 ? "cover" : "video";
    case AVMEDIA_TYPE_AUDIO:
      return "audio";
    case AVMEDIA_TYPE_SUBTITLE:
      return stream.codecpar->codec_id == AV_CODEC_ID_EIA_608 ? "cc" : "subtitles";
    default:
      return "data";
  }
}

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

StreamChoice StreamChoice::parse(const std::string& text) {
  const std::size_t colon = text.find(':');
  StreamChoice choice{text.substr(0, colon)};
  bool valid = choice.type == "video" || choice.type == "audio";
  if (colon != std::string::npos) {
    const char* end = text.data() + text.size();
    const auto parsed = std::from_chars(text.data() + colon + 1, end, choice.number);
    valid = valid && parsed.ec == std::errc() && parsed.ptr == end && choice.number >= 0;
  }
  if (valid) return choice;
  throw std::invalid_argument(fmt::format(
      R"(stream must be "video", "audio" or "type:N", such as "video:1", not "{}")", text));
}

AVStream* find_stream(const Container& container, const StreamChoice& choice) {
  int passed = 0;
  for (AVStream* stream : container.streams()) {
    if (type_of(*stream) == choice.type && passed++ == choice.number) return stream;
  }
  return nullptr;
}

AVStream& require_stream(const Container& container, const StreamChoice& choice,
                         const std::string& source) {
  if (AVStream* stream = find_stream(container, choice)) return *stream;
  std::map<std::string, int> counts;
  for (const AVStream* stream : container.streams()) ++counts[type_of(*stream)];
  std::vector<std::string> held;
  held.reserve(counts.size());
  for (const auto& [type, count] : counts) held.push_back(fmt::format("{} {}", count, type));
  if (held.empty()) held.emplace_back("none");
  const std::string wanted = choice.number == 0
                                 ? fmt::format("{} stream", choice.type)
                                 : fmt::format("stream {}:{}", choice.type, choice.number);
  throw FormatError(
      source, fmt::format("it has no {}; its streams are: {}", wanted, fmt::join(held, ", ")));
}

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
