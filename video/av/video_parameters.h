#pragma once

#include <optional>

#include "av/codec_traits.h"
#include "av/demuxer.h"
#include "av/presentation.h"
#include "bitstream/inspector.h"
#include "surereel/info.h"

namespace surereel::detail {

/// How a video stream is coded and shown, by its container and its first packet. It is all that a
/// decoder needs, kept apart from any demuxer.
struct VideoParameters {
  /// `first` is null if there is no packet to be had.
  VideoParameters(const av::Demuxer& demuxer, const AVPacket* first, Call& call);

  /// For a decoder. They have nothing that probing learnt from the first pictures and that would
  /// be wrong for later ones.
  av::ParametersPtr codec;
  Rational time_base;
  std::optional<double> fps;
  const av::CodecTraits* traits;
  Syntax syntax;
  StreamPresentation presentation;
  /// What is in force before the first packet, and after it.
  Headers initial_headers;
  Headers first_headers;
  StreamState first_state;
  PacketFacts first_facts;
  /// As `av::time_of`.
  std::int64_t first_time = 0;
  Presentation first_presentation;
  av::PictureFormat first_format;
  /// As in WebM: a second VP8 or VP9 stream, in each packet's side data.
  bool has_alpha_stream = false;
  /// Its first packet ends in a CRC, so they all do.
  bool has_checksums = false;
  /// Set for `Images`.
  std::shared_ptr<const av::PictureFiles> picture_files;
};

[[nodiscard]] Info describe_video(const av::Demuxer& probed, const VideoParameters& video);

[[nodiscard]] inline ByteSpan bytes_of(const AVPacket& packet) {
  return {packet.data, static_cast<std::size_t>(packet.size)};
}

[[nodiscard]] inline bool has_flag(const AVPacket& packet, int flag) {
  return (packet.flags & flag) != 0;
}

[[nodiscard]] bool crc_is_right(const AVPacket& packet);

/// It heeds a new codec record that comes with the packet, and what is known of the stream's first.
[[nodiscard]] PacketFacts inspect(PacketInspector& inspector, const AVPacket& packet,
                                  const VideoParameters& video);

}  // namespace surereel::detail
