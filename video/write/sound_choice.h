#pragma once

#include <cstdint>

#include "av/compat.h"
#include "av/dictionary.h"
#include "base/call.h"
#include "surereel/writer.h"

namespace surereel::detail {

struct SoundNeeds {
  Encoding asked;
  av::AudioFormat sound;
  /// Over Matroska's usual codec, which depends on the build.
  bool prefers_aac = false;
  bool lossless = false;
  /// What the sound was decoded from, if it was.
  AVCodecID source = AV_CODEC_ID_NONE;
};

struct SoundEncoding {
  const AVCodec* codec = nullptr;
  av::OptionMap options;
  /// The speakers that the channels are called, in their order; 0 leaves them unnamed.
  std::uint64_t layout = 0;
};

/// The encoder that is named, or else the usual one if it keeps every channel whole, or else one
/// that does. Lossy codecs keep only the bass of what they take for a subwoofer's channel, such as
/// the fourth of six microphones, and have no place for more than eight.
[[nodiscard]] SoundEncoding choose_sound_encoding(const SoundNeeds& needs,
                                                  const AVOutputFormat& container, Call& call);

}  // namespace surereel::detail
