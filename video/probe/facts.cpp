#include "probe/facts.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include "av/decoder_choice.h"
#include "av/ffmpeg.h"
#include "base/once.h"
#include "probe/trial.h"

namespace surereel::detail {
namespace {

constexpr std::array kCommonCodecs = {
    AV_CODEC_ID_H264,   AV_CODEC_ID_HEVC,       AV_CODEC_ID_VP8,   AV_CODEC_ID_VP9,
    AV_CODEC_ID_AV1,    AV_CODEC_ID_MPEG2VIDEO, AV_CODEC_ID_MPEG4, AV_CODEC_ID_MJPEG,
    AV_CODEC_ID_PRORES, AV_CODEC_ID_AAC,        AV_CODEC_ID_MP3,   AV_CODEC_ID_OPUS,
};

Version unpack(unsigned packed) {
  return {AV_VERSION_MAJOR(packed), AV_VERSION_MINOR(packed), AV_VERSION_MICRO(packed)};
}

/// `own_text` is a constant of the library. A function's address would not do: it may be a stub in
/// the executable.
LoadedLibrary describe(const char* name, unsigned loaded, unsigned headers, const char* own_text) {
  Dl_info place{};
  const bool found = dladdr(own_text, &place) != 0 && place.dli_fname != nullptr;
  return {name, unpack(loaded), unpack(headers), found ? place.dli_fname : "an unknown path"};
}

BuildFacts read_build() {
  BuildFacts facts{
      .release = av_version_info(),
      .avutil = describe("avutil", avutil_version(), LIBAVUTIL_VERSION_INT, avutil_license()),
      .avcodec = describe("avcodec", avcodec_version(), LIBAVCODEC_VERSION_INT, avcodec_license()),
      .avformat =
          describe("avformat", avformat_version(), LIBAVFORMAT_VERSION_INT, avformat_license()),
      .swscale = describe("swscale", swscale_version(), LIBSWSCALE_VERSION_INT, swscale_license()),
      .swresample = describe("swresample", swresample_version(), LIBSWRESAMPLE_VERSION_INT,
                             swresample_license()),
      .trial = std::nullopt,
  };
  if (is_suspect(facts.swscale.version) && may_run_ssse3(cpu_features())) {
    facts.trial = try_unaligned_rows();
  }
  return facts;
}

}  // namespace

std::string to_string(const Version& version) {
  return fmt::format("{}.{}.{}", version.major, version.minor, version.micro);
}

const BuildFacts& build_facts() { return once<read_build>(); }

SurveyFacts survey_facts() {
  SurveyFacts facts;
  facts.configuration = avcodec_configuration();
  facts.ffmpeg_uses_simd = av_get_cpu_flags() != 0;
  const AVCodec* av1 = avcodec_find_decoder(AV_CODEC_ID_AV1);
  facts.av1_default_needs_hardware = av1 != nullptr && av::needs_hardware(*av1);
  for (const AVCodecID id : kCommonCodecs) {
    Report::Decoder& entry = facts.decoders.emplace_back();
    entry.codec = avcodec_get_name(id);
    if (const AVCodec* decoder = av::software_decoder(id)) entry.name = decoder->name;
  }
  facts.cpu = cpu_features();
  facts.kernel_families = kernels::dispatch().families;
  facts.cap_problem = kernels::dispatch().cap_problem;
  return facts;
}

}  // namespace surereel::detail
