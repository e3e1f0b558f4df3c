#pragma once

// Every difference between FFmpeg's versions, 4.2 to 9, lives in this file.

#include <array>
#include <cstdint>

#include "av/ffmpeg.h"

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

/// Nine numbers, or null.
inline const std::int32_t* display_matrix(const AVStream& stream) {
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(60, 31, 100)
  const AVPacketSideData* entries = stream.codecpar->coded_side_data;
  const int count = stream.codecpar->nb_coded_side_data;
#else
  const AVPacketSideData* entries = stream.side_data;
  const int count = stream.nb_side_data;
#endif
  for (int i = 0; i < count; ++i) {
    if (entries[i].type == AV_PKT_DATA_DISPLAYMATRIX &&
        static_cast<std::size_t>(entries[i].size) >= 9 * sizeof(std::int32_t)) {
      return reinterpret_cast<const std::int32_t*>(entries[i].data);
    }
  }
  return nullptr;
}

}  // namespace surereel::av
