#include "av/stream_probe.h"

#include "av/codec_context.h"
#include "av/codec_traits.h"
#include "av/compat.h"
#include "av/stream_choice.h"

namespace surereel::av {

bool header_is_enough(const Container& container, const AVStream& stream) {
  const AVCodecParameters& codec = *stream.codecpar;
  return (container.is_mp4() || container.is_matroska()) && codec.width > 0 && codec.height > 0 &&
         traits_of(codec.codec_id).has(kNeedsNoProbe);
}

StreamProbe::StreamProbe(const Container& container) : container_(container) {}

AVDictionary** StreamProbe::prepare(std::int64_t pixel_limit) {
  options_.resize(container_.streams().size());
  for (AVStream* stream : container_.streams()) {
    AVDictionary** options = &options_[stream->index];
    av_dict_set_int(options, "log_level_offset", kQuietLogOffset, 0);
    av_dict_set_int(options, "max_pixels", padded_pixel_limit(pixel_limit), 0);
    if (type_of(*stream) != "video") continue;
    if (container_.economies().only_type == "audio" && container_.is_matroska()) {
      disguise(*stream);
    } else {
      prepare_video(*stream, options);
    }
  }
  return options_.data();
}

void StreamProbe::disguise(AVStream& stream) {
  ParametersPtr data(allocated(avcodec_parameters_alloc()));
  data->codec_type = AVMEDIA_TYPE_DATA;
  ParametersPtr& own = disguised_.emplace_back(&stream, nullptr).second;
  own.reset(std::exchange(stream.codecpar, data.release()));
  stream.discard = AVDISCARD_ALL;
}

void StreamProbe::prepare_video(AVStream& stream, AVDictionary** options) {
  AVCodecParameters& codec = *stream.codecpar;
  const AVCodecID id = codec.codec_id;
  av_dict_set(options, "skip_loop_filter", "all", 0);
  // Newer FFmpeg would report the container's tags over the bitstream's. They stay in the claims.
  if (id == AV_CODEC_ID_H264 || id == AV_CODEC_ID_HEVC || id == AV_CODEC_ID_VP9 ||
      id == AV_CODEC_ID_AV1 || id == AV_CODEC_ID_MPEG2VIDEO) {
    set_tags(codec, {});
  }
  constexpr int kBareHevcRecord = 23;
  if (kHevcGrainCrashes && id == AV_CODEC_ID_HEVC && codec.extradata_size <= kBareHevcRecord) {
    // With no room for a picture, the decoder stops at the parameter sets, which are enough.
    codec.width = codec.height = 0;
    av_dict_set_int(options, "max_pixels", 1, 0);
  }
  // The others' decoders also tell how deep they reorder, on which FFmpeg's times depend.
  if (container_.economies().no_pixel_format && codec.format < 0 &&
      header_is_enough(container_, stream) && !has_nal_units(traits_of(id).syntax)) {
    undecoded_.push_back(&stream);
    codec.format = AV_PIX_FMT_YUV420P;
  }
}

StreamProbe::~StreamProbe() {
  for (AVDictionary*& entries : options_) av_dict_free(&entries);
  for (auto& [stream, own] : disguised_) own.reset(std::exchange(stream->codecpar, own.release()));
  for (AVStream* stream : undecoded_) stream->codecpar->format = AV_PIX_FMT_NONE;
}

}  // namespace surereel::av
