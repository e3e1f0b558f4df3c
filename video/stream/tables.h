#pragma once

#include <functional>
#include <optional>

#include "decode/linear_decode.h"
#include "index/frame_table.h"

// The two ways to make a frame table. Each takes a demuxer at its start, and moves it on.
namespace surereel::detail {

/// From an MP4's sample table, whose GOPs are checked as they are used. Empty if its first packets
/// speak against it.
[[nodiscard]] std::optional<FrameTable> table_from_samples(av::Demuxer& demuxer,
                                                           const VideoParameters& video,
                                                           Call& call);
/// Gives the GOPs of such a table their notes.
void note_what_is_unchecked(FrameTable& table, const VideoParameters& video);

using PictureObserver = std::function<void(const Picture&)>;

struct ScanRequest {
  const VideoParameters& video;
  /// `threads` is as `Options::num_threads`.
  DecoderSettings decoder;
  /// Sees every picture in turn, or none: those of a codec that can only be counted by decoding.
  PictureObserver on_picture{};
  /// Doubt every GOP.
  bool decodes_all = false;
  /// Its framing is `MatroskaBlock`, so the payloads may be passed over.
  bool skims = false;
};

struct Scanned {
  FrameTable table;
  /// Of the first picture, if that was decoded.
  std::optional<Size> first_size;
};

/// From every packet's headers, and by decoding the GOPs of which those leave any doubt.
[[nodiscard]] Scanned table_from_scan(av::Demuxer& demuxer, const ScanRequest& request, Call& call);

[[nodiscard]] inline PacketEntry entry_of(const AVPacket& packet) {
  return {packet.pos, av::time_of(packet), packet.size};
}

[[nodiscard]] inline const Headers& stated_headers(const FrameTable& table, const Gop& gop,
                                                   const VideoParameters& video) {
  return gop.headers > 0 ? table.headers[gop.headers - 1] : video.first_headers;
}

/// Never one of those that stand in for a digest.
[[nodiscard]] std::uint32_t digest_of(const AVFrame& picture);

}  // namespace surereel::detail
