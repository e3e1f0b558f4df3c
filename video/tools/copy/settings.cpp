#include "tools/copy/settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string_view>

#include "av/resampler.h"
#include "convert/cpu/converter.h"
#include "convert/geometry.h"
#include "write/encoder_choice.h"

namespace surereel::detail {
namespace {

using CodecOptions = std::map<std::string, std::string>;

CodecOptions x264_options(Purpose purpose, double crf) {
  CodecOptions options{{"crf", fmt::format("{}", crf)}, {"preset", "veryfast"}};
  if (purpose == Purpose::Keeping) return options;
  // No CABAC and no deblocking. And a fixed I b b b P, where a b that nobody wants is not decoded.
  options.insert({{"tune", "fastdecode"},
                  {"bf", "3"},
                  {"b_strategy", "0"},
                  {"b-pyramid", "none"},
                  {"sc_threshold", "0"}});
  return options;
}

/// It has no constant quality, so its rate control is given one quantiser and bits to spare.
CodecOptions openh264_options(Purpose purpose, double crf) {
  const bool sampling = purpose == Purpose::Sampling;
  const std::string quantiser = fmt::format("{:.0f}", std::min(crf + (sampling ? 4 : 3), 51.0));
  CodecOptions options{{"qmin", quantiser}, {"qmax", quantiser}};
  if (!sampling) return options;
  // Nor has it B-frames. Only keyframes let a reader pass over the pictures that nobody wants.
  options.insert({{"coder", "vlc"}, {"loopfilter", "0"}, {"g", std::to_string(kOpenH264Gop)}});
  return options;
}

/// Its quantiser is linear, and H.264's doubles every 6.
CodecOptions mpeg4_options(double crf) {
  const double quantiser = std::clamp(3 * std::exp2((crf - 21) / 6), 2.0, 31.0);
  return {{"flags", "+qscale"},
          {"global_quality", fmt::format("{:.0f}", quantiser * FF_QP2LAMBDA)}};
}

template <class Number>
void require_between(const char* name, std::optional<Number> value, Number least, Number most) {
  if (!value || (*value >= least && *value <= most)) return;
  throw std::invalid_argument(
      fmt::format("{} must be from {} to {}, not {}", name, least, most, *value));
}

}  // namespace

void validate_copy(const CopyOptions& copy) {
  const int* const side = std::get_if<int>(&copy.size);
  if (side != nullptr) require_between("size", std::optional(*side), 2, INT32_MAX);
  validate(PictureOptions{
      .crop = copy.crop, .size = side != nullptr ? Extent() : copy.size, .fit = copy.fit});
  if (copy.constant_rate && !copy.fps) throw std::invalid_argument("constant_rate needs fps");
  require_between("crf", copy.crf, 1.0, 51.0);
  require_between("gop", copy.gop, 1, 10'000);
  require_between("fps", copy.fps, 0.001, 65535.0);
  require_between("sample_rate", copy.sample_rate, 1, av::kHighestSampleRate);
  require_between("channels", copy.channels, 1, av::kMostChannels);
}

const AVOutputFormat& container_for_copy(const std::filesystem::path& destination) {
  const AVOutputFormat* container = av_guess_format(nullptr, destination.c_str(), nullptr);
  if (container != nullptr && (is_mp4(*container) || is_matroska(*container))) return *container;
  throw std::invalid_argument(destination.string() +
                              ": a copy needs a container that keeps its times; end its name in "
                              ".mp4, .mov or .mkv");
}

const AVCodec& encoder_for_copy(const CopyOptions& copy, const AVOutputFormat& container,
                                Call& call) {
  const AVCodec* usual = copy.video.codec.empty() ? usual_video_encoder(container) : nullptr;
  if (usual != nullptr) return *usual;
  return choose_encoder(copy.video.codec, AVMEDIA_TYPE_VIDEO, container, call);
}

Encoding encoding_for(const AVCodec& encoder, Purpose purpose, const CopyOptions& copy) {
  const CopyDefaults defaults = defaults_for(purpose);
  const double crf = copy.crf.value_or(defaults.crf);
  Encoding encoding{encoder.name, copy.video.options};
  if (copy.gop) encoding.options.emplace("g", std::to_string(*copy.gop));
  if (encoding.codec == "libx264") {
    encoding.options.merge(x264_options(purpose, crf));
  } else if (encoding.codec == "libopenh264") {
    encoding.options.merge(openh264_options(purpose, crf));
  } else if (encoding.codec == "mpeg4") {
    encoding.options.merge(mpeg4_options(crf));
  } else if (const AVClass* options = encoder.priv_class;
             copy.crf ||
             (options != nullptr && av_opt_find(static_cast<void*>(&options), "crf", nullptr, 0,
                                                AV_OPT_SEARCH_FAKE_OBJ) != nullptr)) {
    encoding.options.emplace("crf", fmt::format("{:.0f}", crf));
  }
  encoding.options.emplace("g", std::to_string(defaults.gop));
  return encoding;
}

Size size_of_copy(Size upright, std::optional<int> shorter_side, int least_side) {
  const int shorter = std::min(upright.height, upright.width);
  const int wanted = shorter_side.value_or(shorter);
  const double scale = wanted < shorter ? 1.0 * (wanted - wanted % 2) / shorter : 1;
  const auto scaled = [&](int side) {
    const int halves = std::min(static_cast<int>(std::lround(side * scale / 2)), side / 2);
    return std::max(2 * halves, least_side);
  };
  return {scaled(upright.height), scaled(upright.width)};
}

CopyShape shape_of_copy(const av::PictureFormat& source, const CopyOptions& copy,
                        const AVCodec& encoder) {
  if (std::holds_alternative<Size>(copy.size)) {
    return {{.crop = copy.crop, .size = copy.size, .fit = copy.fit}};
  }
  const Size stored = copy.crop ? Size{copy.crop->height, copy.crop->width} : source.upright_size();
  const double aspect = unless_square(pixel_aspect_of({}, source));
  const Size shown{stored.height,
                   static_cast<int>(std::clamp(std::round(stored.width * aspect), 1.0, 0x1p30))};
  const int* const side = std::get_if<int>(&copy.size);
  const int least_side = std::string_view(encoder.name) == "libopenh264" ? 16 : 2;
  if (side != nullptr && *side + (aspect == 1 ? 1L : 0L) <= std::min(shown.height, shown.width)) {
    return {{.crop = copy.crop, .size = size_of_copy(shown, *side, least_side)}};
  }
  const Size size = is_lossless(encoder) ? stored : size_of_copy(stored, {}, least_side);
  return {{.crop = copy.crop, .size = size}, aspect};
}

}  // namespace surereel::detail
