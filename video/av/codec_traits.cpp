#include "av/codec_traits.h"

#include <algorithm>
#include <array>

namespace surereel::av {

const CodecTraits& traits_of(AVCodecID codec) {
  using enum detail::Syntax;
  constexpr std::uint32_t kModern = kNeedsNoProbe | kSamplesAreFrames | kFlushForgets;
  constexpr std::uint32_t kIntraOnly = kSamplesAreFrames | kFlushForgets;
  constexpr std::uint32_t kMpegMotion = kExportsMotion | kDrainDropsMotion;
  static constexpr auto kRows = std::to_array<CodecTraits>({
      {AV_CODEC_ID_H264, H264,
       kModern | kSizeByParser | kFrameThreadsLoseFlags | kWaitsForRecovery | kGuessesReordering |
           kStaysBroken | kExportsMotion | kZeroForUnusedList,
       "\x09\xF0"},
      {AV_CODEC_ID_HEVC, Hevc, kModern | kSizeByParser | kLeavesPicturesUnfinished | kGrainCrashes,
       "\x46\x01\x50"},
      {AV_CODEC_ID_AV1, Av1, kModern | kSizeByParser | kStaysBroken | kKeepsRecordTags},
      {AV_CODEC_ID_VP9, Vp9, kModern, "", "libvpx-vp9"},
      {AV_CODEC_ID_VP8, Vp8, kNeedsNoProbe | kFlushForgets | kLeavesPicturesUnfinished, "",
       "libvpx"},
      {AV_CODEC_ID_MPEG1VIDEO, Mpeg2, kRecutByParser | kMpegMotion},
      {AV_CODEC_ID_MPEG2VIDEO, Mpeg2, kRecutByParser | kMpegMotion},
      {AV_CODEC_ID_MPEG4, Mpeg4,
       kFrameThreadsHideDamage | kDrainRepeats | kMpegMotion | kStaleBMotion},
      {AV_CODEC_ID_MSMPEG4V2, MsMpeg4, kExportsMotion},
      {AV_CODEC_ID_MSMPEG4V3, MsMpeg4, kExportsMotion},
      {AV_CODEC_ID_WMV1, MsMpeg4, kExportsMotion},
      {AV_CODEC_ID_WMV2, Wmv2, kExportsMotion | kIntraLooksStill},
      {AV_CODEC_ID_FLV1, Sorenson, kExportsMotion},
      {AV_CODEC_ID_H261, Opaque, kExportsMotion},
      {AV_CODEC_ID_H263, Opaque, kExportsMotion | kStaleBMotion},
      {AV_CODEC_ID_H263P, Opaque, kExportsMotion | kStaleBMotion},
      {AV_CODEC_ID_RV10, Opaque, kExportsMotion},
      {AV_CODEC_ID_RV20, Opaque, kMpegMotion | kStaleBMotion},
      {AV_CODEC_ID_THEORA, Theora},
      {AV_CODEC_ID_GIF, Gif},
      {AV_CODEC_ID_MJPEG, Jpeg, kSamplesAreFrames | kLeavesPicturesUnfinished},
      {AV_CODEC_ID_DNXHD, Independent, kIntraOnly},
      {AV_CODEC_ID_DVVIDEO, Independent, kIntraOnly},
      {AV_CODEC_ID_FFV1, Independent, kIntraOnly | kMayHaveChecksums},
      {AV_CODEC_ID_FFVHUFF, Independent, kIntraOnly},
      {AV_CODEC_ID_HUFFYUV, Independent, kIntraOnly},
      {AV_CODEC_ID_JPEG2000, Independent, kIntraOnly},
      {AV_CODEC_ID_PRORES, Independent, kIntraOnly},
      {AV_CODEC_ID_RAWVIDEO, Independent, kIntraOnly},
      {AV_CODEC_ID_UTVIDEO, Independent, kIntraOnly},
      {AV_CODEC_ID_V210, Independent, kIntraOnly},
      {AV_CODEC_ID_NONE, Opaque},
  });
  return *std::ranges::find(kRows.begin(), kRows.end() - 1, codec, &CodecTraits::codec);
}

}  // namespace surereel::av
