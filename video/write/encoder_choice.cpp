#include "write/encoder_choice.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "surereel/error.h"

namespace surereel::detail {
namespace {

/// The first is the default. Later ones stand in for it.
constexpr std::array kUsualVideoEncoders{"libx264", "libopenh264", "mpeg4"};

bool can_hold(const AVOutputFormat& container, const AVCodec& encoder) {
  // A negative answer means that the muxer does not say. Matroska holds PNG only "unofficially".
  return avformat_query_codec(&container, encoder.id, FF_COMPLIANCE_UNOFFICIAL) != 0;
}

bool needs_device(const AVCodec& encoder) {
  // Some versions leave the flags off these two families.
  const std::string_view name = encoder.name;
  return (encoder.capabilities & (AV_CODEC_CAP_HARDWARE | AV_CODEC_CAP_HYBRID)) != 0 ||
         name.ends_with("_v4l2m2m") || name.ends_with("_omx");
}

/// The software encoders that suit the container, in FFmpeg's order of preference.
std::vector<const AVCodec*> usable_encoders(AVMediaType type, const AVOutputFormat& container) {
  std::vector<const AVCodec*> encoders;
  void* position = nullptr;
  while (const AVCodec* codec = av_codec_iterate(&position)) {
    if (codec->type == type && av_codec_is_encoder(codec) != 0 && !needs_device(*codec) &&
        (codec->capabilities & AV_CODEC_CAP_EXPERIMENTAL) == 0 && can_hold(container, *codec)) {
      encoders.push_back(codec);
    }
  }
  return encoders;
}

const AVCodec* first_for(AVCodecID id, const std::vector<const AVCodec*>& usable) {
  const auto found = std::ranges::find(usable, id, &AVCodec::id);
  return found == usable.end() ? nullptr : *found;
}

/// A muxer with no table of codecs, as for GIF or Ogg, is only sure to take its own default.
bool holds_h264(const AVOutputFormat& container) {
  return surely_holds(container, AV_CODEC_ID_H264) || is_one_of(container, {"mpegts"});
}

const AVCodec* default_video_encoder(const AVOutputFormat& container,
                                     const std::vector<const AVCodec*>& usable) {
  if (holds_h264(container)) {
    for (const char* name : kUsualVideoEncoders) {
      const AVCodec* codec = avcodec_find_encoder_by_name(name);
      if (codec != nullptr && can_hold(container, *codec)) return codec;
    }
  }
  return first_for(container.video_codec, usable);
}

const AVCodec* default_audio_encoder(const AVOutputFormat& container,
                                     const std::vector<const AVCodec*>& usable) {
  // AVI cannot say that a lossy codec starts late, so the sound would lag.
  const bool avi = std::string_view(container.name) == "avi";
  const AVCodec* codec = first_for(avi ? AV_CODEC_ID_PCM_S16LE : container.audio_codec, usable);
  return codec != nullptr ? codec : first_for(AV_CODEC_ID_AAC, usable);
}

[[noreturn]] void refuse_encoder(const std::string& cause,
                                 const std::vector<const AVCodec*>& usable, Call& call) {
  std::vector<std::string_view> names(usable.size());
  std::ranges::transform(usable, names.begin(), &AVCodec::name);
  if (names.empty()) names.emplace_back("none");
  throw UnsupportedError(call.source(), fmt::format("{}; the encoders for this container are: {}",
                                                    cause, fmt::join(names, ", ")));
}

}  // namespace

const AVOutputFormat& choose_container(const std::string& path, AVMediaType type) {
  const bool video = type == AVMEDIA_TYPE_VIDEO;
  const AVOutputFormat* container = av_guess_format(nullptr, path.c_str(), nullptr);
  // The others write many files, which one rename could not put in place.
  if (container == nullptr || (container->flags & AVFMT_NOFILE) != 0 ||
      (video ? container->video_codec : container->audio_codec) == AV_CODEC_ID_NONE) {
    throw std::invalid_argument(
        fmt::format("{}: its extension names no single-file {} container that this "
                    "FFmpeg writes; use one such as {}",
                    path, av_get_media_type_string(type),
                    video ? ".mp4, .mkv, .mov or .avi" : ".wav, .flac or .m4a"));
  }
  return *container;
}

const AVCodec& choose_encoder(const std::string& name, AVMediaType type,
                              const AVOutputFormat& container, Call& call) {
  const std::vector<const AVCodec*> usable = usable_encoders(type, container);
  const char* kind = av_get_media_type_string(type);
  if (name.empty()) {
    const bool video = type == AVMEDIA_TYPE_VIDEO;
    const AVCodec* codec =
        (video ? default_video_encoder : default_audio_encoder)(container, usable);
    if (codec == nullptr) refuse_encoder(fmt::format("name a {} codec", kind), usable, call);
    if (video && holds_h264(container) && std::string_view(codec->name) != kUsualVideoEncoders[0]) {
      call.warn(WarningCode::Encoder, fmt::format("{} is missing from this FFmpeg, so {} "
                                                  "is used; name a video codec to silence this",
                                                  kUsualVideoEncoders[0], codec->name));
    }
    return *codec;
  }
  const AVCodec* codec = avcodec_find_encoder_by_name(name.c_str());
  if (const AVCodecDescriptor* family = avcodec_descriptor_get_by_name(name.c_str())) {
    const bool experimental = codec != nullptr && (codec->capabilities & AV_CODEC_CAP_EXPERIMENTAL);
    const AVCodec* stable = first_for(family->id, usable);
    if (stable != nullptr && (codec == nullptr || experimental)) codec = stable;
  }
  if (codec == nullptr || codec->type != type || !can_hold(container, *codec)) {
    refuse_encoder(fmt::format(R"(this FFmpeg has no {} encoder "{}" that suits {})", kind, name,
                               container.name),
                   usable, call);
  }
  return *codec;
}

const AVCodec* usual_video_encoder(const AVOutputFormat& container) {
  return default_video_encoder(container, usable_encoders(AVMEDIA_TYPE_VIDEO, container));
}

Encoding lossless_video(Encoding asked, const AVOutputFormat& container, Call& call) {
  if (asked.codec.empty()) {
    // Only the newest FFmpegs know FFV1 in an MP4.
    asked.codec = is_mp4(container)                           ? "png"
                  : surely_holds(container, AV_CODEC_ID_FFV1) ? "ffv1"
                  : holds_h264(container)                     ? "libx264"
                                                              : "";
  }
  const AVCodec& encoder = choose_encoder(asked.codec, AVMEDIA_TYPE_VIDEO, container, call);
  asked.codec = encoder.name;
  if (asked.codec.starts_with("libx264")) {
    asked.codec = "libx264rgb";
    asked.options.erase("crf");
    asked.options["qp"] = "0";
  } else if (asked.codec == "libx265") {
    std::string& parameters = asked.options["x265-params"];
    parameters += parameters.empty() ? "lossless=1" : ":lossless=1";
  } else if (asked.codec == "libvpx-vp9") {
    asked.options["lossless"] = "1";
  } else if (!is_lossless(encoder)) {
    throw std::invalid_argument(
        fmt::format("{}: {} cannot write without loss; use .mkv, and name no codec", call.source(),
                    asked.codec));
  }
  return asked;
}

bool is_lossless(const AVCodec& encoder) {
  // A GIF keeps only a palette, and the other is no codec but a way to hand frames to a muxer.
  if (encoder.id == AV_CODEC_ID_GIF || encoder.id == AV_CODEC_ID_WRAPPED_AVFRAME) return false;
  const int properties = avcodec_descriptor_get(encoder.id)->props;
  return (properties & (AV_CODEC_PROP_LOSSLESS | AV_CODEC_PROP_LOSSY)) == AV_CODEC_PROP_LOSSLESS;
}

bool surely_holds(const AVOutputFormat& container, AVCodecID codec) {
  // QuickTime's table lists the first two. Few programs read the others in an MP4.
  const bool refused = is_one_of(container, {"mov"})
                           ? codec == AV_CODEC_ID_FLAC || codec == AV_CODEC_ID_OPUS
                           : is_mp4(container) && (codec == AV_CODEC_ID_VORBIS ||
                                                   av_get_exact_bits_per_sample(codec) > 0);
  return !refused && avformat_query_codec(&container, codec, FF_COMPLIANCE_NORMAL) > 0;
}

bool is_one_of(const AVOutputFormat& container, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, std::string_view(container.name)) != names.end();
}

}  // namespace surereel::detail
