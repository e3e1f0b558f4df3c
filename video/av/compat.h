#pragma once

// Every difference between FFmpeg's versions, 4.2 to 9, lives in this file.

#include <array>
#include <bit>
#include <climits>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "av/ffmpeg.h"

// Version 4.2 has only those of 32 bits.
#ifndef av_sat_add64
inline std::int64_t av_sat_add64(std::int64_t a, std::int64_t b) {
  std::int64_t sum = 0;
  return __builtin_add_overflow(a, b, &sum) ? (a < 0 ? INT64_MIN : INT64_MAX) : sum;
}
inline std::int64_t av_sat_sub64(std::int64_t a, std::int64_t b) {
  std::int64_t difference = 0;
  return __builtin_sub_overflow(a, b, &difference) ? (a < 0 ? INT64_MIN : INT64_MAX) : difference;
}
#endif

namespace surereel::av {

#if LIBAVFORMAT_VERSION_MAJOR >= 59
using InputFormat = const AVInputFormat;
inline int index_entry_count(const AVStream& stream) {
  return avformat_index_get_entries_count(&stream);
}
inline const AVIndexEntry& index_entry(AVStream& stream, int number) {
  return *avformat_index_get_entry(&stream, number);
}
#else
using InputFormat = AVInputFormat;
inline int index_entry_count(const AVStream& stream) { return stream.nb_index_entries; }
inline const AVIndexEntry& index_entry(AVStream& stream, int number) {
  return stream.index_entries[number];
}
#endif

inline int channel_count(const AVCodecParameters& parameters) {
#if LIBAVUTIL_VERSION_INT >= AV_VERSION_INT(57, 28, 100)
  return parameters.ch_layout.nb_channels;
#else
  return parameters.channels;
#endif
}

/// libswresample's own bound.
inline constexpr int kMostChannels = 64;
/// The speaker that stands for ambisonics' first channel, W. The next ones are Y, Z and X.
inline constexpr int kFirstAmbisonic = 0x400;

struct AudioFormat {
  int sample_rate = 0;
  int channels = 0;
  /// A mask of speakers, or 0 if the stream does not name them all.
  std::uint64_t layout = 0;
  AVSampleFormat sample_format = AV_SAMPLE_FMT_NONE;
  /// Each channel's speaker, as a bit's number, where they are not in the mask's order.
  std::vector<int> speakers{};

  bool operator==(const AudioFormat&) const = default;
};

/// The gain of each input in each output, in rows of `kMostChannels`.
using MixMatrix = std::vector<double>;

#if LIBAVUTIL_VERSION_INT >= AV_VERSION_INT(57, 28, 100)
inline AudioFormat audio_format_of(const AVFrame& frame) {
  const AVChannelLayout& layout = frame.ch_layout;
  AudioFormat format{frame.sample_rate, layout.nb_channels,
                     av_channel_layout_subset(&layout, ~std::uint64_t{0}),
                     static_cast<AVSampleFormat>(frame.format)};
  if (std::popcount(format.layout) != format.channels) format.layout = 0;
  if (layout.order == AV_CHANNEL_ORDER_AMBISONIC ||
      (layout.order == AV_CHANNEL_ORDER_CUSTOM && format.layout != 0)) {
    for (int channel = 0; channel < format.channels; ++channel) {
      format.speakers.push_back(av_channel_layout_channel_from_index(&layout, channel));
    }
  }
  return format;
}
/// A mask of 0 leaves the speakers unnamed.
inline AVChannelLayout layout_of(std::uint64_t mask, int channels) {
  AVChannelLayout layout{.order = AV_CHANNEL_ORDER_UNSPEC, .nb_channels = channels};
  av_channel_layout_from_mask(&layout, mask);
  return layout;
}
/// 0 if so many channels have no usual speakers.
inline std::uint64_t usual_layout(int channels) {
  AVChannelLayout layout{};
  av_channel_layout_default(&layout, channels);
  return layout.order == AV_CHANNEL_ORDER_NATIVE ? layout.u.mask : 0;
}
/// For a frame or a codec context.
inline void set_layout(auto& object, std::uint64_t mask, int channels) {
  object.ch_layout = layout_of(mask, channels);
}
/// `side` is "in" or "out".
inline void set_layout(SwrContext* resampler, const std::string& side, std::uint64_t mask,
                       int channels) {
  const AVChannelLayout layout = layout_of(mask, channels);
  av_opt_set_chlayout(resampler, (side + "_chlayout").c_str(), &layout, 0);
}
/// FFmpeg's gains, not scaled down. It fills in nothing for speakers that it cannot place.
inline void fill_usual_mix(std::uint64_t from, std::uint64_t to, MixMatrix& matrix) {
  const AVChannelLayout in = layout_of(from, 0);
  const AVChannelLayout out = layout_of(to, 0);
  swr_build_matrix2(&in, &out, M_SQRT1_2, M_SQRT1_2, 0, INT_MAX, 1, matrix.data(), kMostChannels,
                    AV_MATRIX_ENCODING_NONE, nullptr);
}
#else
inline AudioFormat audio_format_of(const AVFrame& frame) {
  const bool named = av_get_channel_layout_nb_channels(frame.channel_layout) == frame.channels;
  return {frame.sample_rate, frame.channels, named ? frame.channel_layout : 0,
          static_cast<AVSampleFormat>(frame.format)};
}
inline std::uint64_t usual_layout(int channels) { return av_get_default_channel_layout(channels); }
inline void set_layout(auto& object, std::uint64_t mask, int channels) {
  object.channels = channels;
  object.channel_layout = mask;
}
inline void set_layout(SwrContext* resampler, const std::string& side, std::uint64_t mask,
                       int channels) {
  av_opt_set_int(resampler, (side + "_channel_layout").c_str(), static_cast<std::int64_t>(mask), 0);
  av_opt_set_int(resampler, (side + "_channel_count").c_str(), channels, 0);
}
inline void fill_usual_mix(std::uint64_t from, std::uint64_t to, MixMatrix& matrix) {
  swr_build_matrix(from, to, M_SQRT1_2, M_SQRT1_2, 0, INT_MAX, 1, matrix.data(), kMostChannels,
                   AV_MATRIX_ENCODING_NONE, nullptr);
}
#endif

/// What an encoder takes. Each list has FFmpeg's terminator, or is null for "anything".
struct EncoderInputs {
  const AVPixelFormat* pixel_formats;
  const AVSampleFormat* sample_formats;
  const int* sample_rates;
};

inline EncoderInputs inputs_of(const AVCodec& encoder) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 13, 100)
  const auto list = [&](AVCodecConfig config) {
    const void* values = nullptr;
    avcodec_get_supported_config(nullptr, &encoder, config, 0, &values, nullptr);
    return values;
  };
  return {static_cast<const AVPixelFormat*>(list(AV_CODEC_CONFIG_PIX_FORMAT)),
          static_cast<const AVSampleFormat*>(list(AV_CODEC_CONFIG_SAMPLE_FORMAT)),
          static_cast<const int*>(list(AV_CODEC_CONFIG_SAMPLE_RATE))};
#else
  return {encoder.pix_fmts, encoder.sample_fmts, encoder.supported_samplerates};
#endif
}

/// Under frame threads, H.264 pictures came out without their damage flags until 6.1.
inline constexpr bool kH264ThreadsLoseErrors = LIBAVCODEC_VERSION_INT < AV_VERSION_INT(60, 31, 100);

/// FFmpeg 6.1 follows a null pointer at the first HEVC picture that has film grain.
inline constexpr bool kHevcGrainCrashes =
    LIBAVCODEC_VERSION_MAJOR == 60 && LIBAVCODEC_VERSION_MINOR >= 31;

/// In FFmpeg 4, a packet loses its corrupt flag on its way through a parser.
inline constexpr bool kParsersDropCorruptFlag = LIBAVFORMAT_VERSION_MAJOR < 59;

/// FFmpeg 4.2 passes over an MP4's record of Dolby Vision.
inline constexpr bool kIgnoresDolbyVision = LIBAVCODEC_VERSION_INT < AV_VERSION_INT(58, 91, 100);

/// FFmpeg 4 does not tell x264 where the chroma samples lie.
inline constexpr bool kX264LosesSiting = LIBAVCODEC_VERSION_MAJOR < 59;

/// FFmpeg 4.2 ends an MP4's edit by its decoding times, which may hide the last picture.
inline constexpr bool kMp4EndsByDecodingTime =
    LIBAVFORMAT_VERSION_INT < AV_VERSION_INT(58, 45, 100);

/// FFmpeg's DASH demuxer opened its segments itself, and not through `io_open`, until 9.
inline constexpr bool kDashHandsOverItsRequests = LIBAVFORMAT_VERSION_MAJOR >= 63;

template <void (*Close)(AVFormatContext*, AVIOContext*)>
void set_io_close(AVFormatContext& context) {
#if LIBAVFORMAT_VERSION_INT >= AV_VERSION_INT(59, 10, 100)
  context.io_close2 = [](AVFormatContext* owner, AVIOContext* io) { return Close(owner, io), 0; };
#else
  context.io_close = Close;
#endif
}

/// Old versions otherwise run each callback on the calling thread, and make the others wait.
inline void declare_thread_safe_callbacks([[maybe_unused]] AVCodecContext& context) {
#if LIBAVCODEC_VERSION_MAJOR < 60
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
  context.thread_safe_callbacks = 1;
#pragma GCC diagnostic pop
#endif
}

/// A stream's side data of one type, if it has at least so many bytes; or null.
inline const std::uint8_t* side_data_of(const AVStream& stream, AVPacketSideDataType type,
                                        std::size_t bytes) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
  const AVPacketSideData* entries = stream.codecpar->coded_side_data;
  const int count = stream.codecpar->nb_coded_side_data;
#else
  const AVPacketSideData* entries = stream.side_data;
  const int count = stream.nb_side_data;
#endif
  for (int i = 0; i < count; ++i) {
    if (entries[i].type == type && static_cast<std::size_t>(entries[i].size) >= bytes) {
      return entries[i].data;
    }
  }
  return nullptr;
}

inline bool is_interlaced(const AVFrame& frame) {
#ifdef AV_FRAME_FLAG_INTERLACED
  return (frame.flags & AV_FRAME_FLAG_INTERLACED) != 0;
#else
  return frame.interlaced_frame != 0;
#endif
}

struct DolbyVision {
  int profile = 0;
  /// What its base layer is compatible with, or 0 for nothing.
  int compatibility = 0;
};

/// What the container says. It came with FFmpeg 4.3.
inline std::optional<DolbyVision> dolby_vision_of([[maybe_unused]] const AVStream& stream) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(58, 91, 100)
  constexpr std::size_t kBytes = 8;
  if (const std::uint8_t* record = side_data_of(stream, AV_PKT_DATA_DOVI_CONF, kBytes)) {
    const auto& fields = *reinterpret_cast<const AVDOVIDecoderConfigurationRecord*>(record);
    return DolbyVision{fields.dv_profile, fields.dv_bl_signal_compatibility_id};
  }
#endif
  return std::nullopt;
}

/// Whether a picture's own Dolby Vision metadata is profile 5's. It came with FFmpeg 5.
inline bool has_dolby_ipt_rpu([[maybe_unused]] const AVFrame& frame) {
#if LIBAVUTIL_VERSION_INT >= AV_VERSION_INT(57, 17, 100)
  if (const AVFrameSideData* side = av_frame_get_side_data(&frame, AV_FRAME_DATA_DOVI_METADATA)) {
    const auto& rpu = *av_dovi_get_header(reinterpret_cast<const AVDOVIMetadata*>(side->data));
    return rpu.vdr_rpu_profile == 0 && rpu.bl_video_full_range_flag != 0;
  }
#endif
  return false;
}

/// Four little-endian 32-bit numbers (top, bottom, left, right), or null. It came with FFmpeg 7.1.
inline const std::uint8_t* container_crop([[maybe_unused]] const AVStream& stream) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 19, 100)
  return side_data_of(stream, AV_PKT_DATA_FRAME_CROPPING, 16);
#else
  return nullptr;
#endif
}

}  // namespace surereel::av
