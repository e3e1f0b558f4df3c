#include "write/carried_sound.h"

#include <fmt/core.h>

#include "surereel/error.h"
#include "write/packet_copier.h"
#include "write/sound_copier.h"

namespace surereel::detail {

void CarriedSound::report_damage(std::optional<double> seconds, Call& call) {
  damaged_ = true;
  warnings_.report_audio_damage(seconds, call);
}

void CarriedSound::report_early_end(Call& call) const {
  if (span_.known_truncated) return;
  call.warn(WarningCode::Truncated,
            "the source is truncated, as an unfinished download is, so its sound stops early");
}

std::unique_ptr<CarriedSound> carry_sound(const av::Input& input, const SoundSpan& span,
                                          const SoundSettings& settings,
                                          const AVOutputFormat& container, const Options& options,
                                          Call& call) {
  auto file = std::make_unique<av::Container>(input, call);
  // Probing decodes pictures. The headers of these two are enough to decode the sound.
  if (settings.may_copy || !(file->is_mp4() || file->is_matroska())) {
    file->probe_streams(options.pixel_limit, call);
  }
  const av::StreamChoice choice{"audio"};
  const AVStream* stream = av::find_stream(*file, choice);
  if (stream == nullptr) return nullptr;
  const AVCodecID codec = stream->codecpar->codec_id;
  auto demuxer = std::make_unique<av::Demuxer>(input, std::move(file), choice, options.pixel_limit,
                                               call.source());
  if (settings.may_copy && can_copy_packets(*demuxer, container, call)) {
    return std::make_unique<PacketCopier>(std::move(demuxer), span, options, call);
  }
  if (avcodec_find_decoder(codec) == nullptr) {
    throw UnsupportedError(call.source(),
                           fmt::format("this FFmpeg cannot decode the sound ({}); audio=False, or "
                                       "--no-audio, leaves it out",
                                       avcodec_get_name(codec)));
  }
  return std::make_unique<SoundCopier>(std::move(demuxer), span, settings, options, call);
}

}  // namespace surereel::detail
