#include "write/sound_choice.h"

#include <fmt/core.h>

#include <algorithm>

#include "surereel/error.h"
#include "write/encoder_choice.h"

namespace surereel::detail {
namespace {

constexpr int kMostFlacChannels = 8;

/// Lossy codecs know five speakers only with the last two at the back.
std::uint64_t layout_for_lossy(const av::AudioFormat& sound) {
  if (sound.layout == AV_CH_LAYOUT_5POINT0) return AV_CH_LAYOUT_5POINT0_BACK;
  if (sound.layout == AV_CH_LAYOUT_5POINT1) return AV_CH_LAYOUT_5POINT1_BACK;
  if (sound.layout != 0 && sound.channels > 2) return sound.layout;
  // The usual three have a subwoofer.
  return sound.channels == 3 ? AV_CH_LAYOUT_SURROUND : av::usual_layout(sound.channels);
}

bool is_layout_among(std::uint64_t layout, std::initializer_list<std::uint64_t> layouts) {
  return std::ranges::find(layouts, layout) != layouts.end();
}

/// These have already left nothing but bass in a subwoofer's channel.
bool has_true_subwoofer(const SoundNeeds& needs) {
  return (needs.sound.layout & AV_CH_LOW_FREQUENCY) != 0 &&
         (needs.source == AV_CODEC_ID_AAC || needs.source == AV_CODEC_ID_AAC_LATM ||
          needs.source == AV_CODEC_ID_AC3 || needs.source == AV_CODEC_ID_EAC3 ||
          needs.source == AV_CODEC_ID_DTS);
}

bool keeps_sound(const AVCodec& codec, const SoundNeeds& needs) {
  const int channels = needs.sound.channels;
  if (is_lossless(codec)) return codec.id != AV_CODEC_ID_FLAC || channels <= kMostFlacChannels;
  if (needs.lossless) return false;
  if (channels <= 2 || std::string_view(codec.name) == "libopus") return true;
  const std::uint64_t layout = layout_for_lossy(needs.sound);
  return codec.id == AV_CODEC_ID_AAC &&
         (is_layout_among(
              layout, {AV_CH_LAYOUT_SURROUND, AV_CH_LAYOUT_4POINT0, AV_CH_LAYOUT_5POINT0_BACK}) ||
          (layout == AV_CH_LAYOUT_5POINT1_BACK && has_true_subwoofer(needs)));
}

const AVCodec& default_sound_encoder(const SoundNeeds& needs, const AVOutputFormat& container,
                                     Call& call) {
  const auto held = [&](const char* name) -> const AVCodec* {
    const AVCodec* codec = avcodec_find_encoder_by_name(name);
    return codec != nullptr && surely_holds(container, codec->id) ? codec : nullptr;
  };
  if (needs.lossless && held("pcm_f32le") != nullptr) return *held("pcm_f32le");
  const bool aac = needs.prefers_aac && is_matroska(container) && held("aac") != nullptr;
  const AVCodec& usual = choose_encoder(aac ? "aac" : "", AVMEDIA_TYPE_AUDIO, container, call);
  if (keeps_sound(usual, needs)) return usual;
  const bool shorts = av_get_packed_sample_fmt(needs.sound.sample_format) == AV_SAMPLE_FMT_S16;
  for (const char* name : {"flac", shorts ? "pcm_s16le" : "pcm_f32le", "libopus"}) {
    if (held(name) != nullptr && keeps_sound(*held(name), needs)) return *held(name);
  }
  // An extension such as .ac3 has named the codec.
  if (!needs.lossless && !is_mp4(container) && !is_matroska(container)) return usual;
  throw UnsupportedError(
      call.source(),
      fmt::format("no codec that {} holds keeps {} channels of sound whole; use .mkv",
                  container.name, needs.sound.channels));
}

}  // namespace

SoundEncoding choose_sound_encoding(const SoundNeeds& needs, const AVOutputFormat& container,
                                    Call& call) {
  const AVCodec& codec =
      needs.asked.codec.empty()
          ? default_sound_encoder(needs, container, call)
          : choose_encoder(needs.asked.codec, AVMEDIA_TYPE_AUDIO, container, call);
  const av::AudioFormat& sound = needs.sound;
  SoundEncoding encoding{&codec, needs.asked.options, layout_for_lossy(sound)};
  if (sound.channels <= 2) return encoding;
  if (codec.id == AV_CODEC_ID_FLAC || av_get_exact_bits_per_sample(codec.id) > 0) {
    encoding.layout = sound.layout;
  } else if (std::string_view(codec.name) == "libopus" &&
             (sound.layout == 0 ||
              !is_layout_among(
                  encoding.layout,
                  {AV_CH_LAYOUT_SURROUND, AV_CH_LAYOUT_QUAD, AV_CH_LAYOUT_5POINT0_BACK,
                   AV_CH_LAYOUT_5POINT1_BACK, AV_CH_LAYOUT_6POINT1, AV_CH_LAYOUT_7POINT1}))) {
    // That family is of separate channels, with no speakers.
    encoding.options.emplace("mapping_family", "255");
  }
  return encoding;
}

}  // namespace surereel::detail
