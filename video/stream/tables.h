#pragma once

#include <optional>

#include "decode/linear_decode.h"
#include "index/frame_table.h"

// Three ways to make a frame table, from the cheapest to the surest. Each takes a demuxer at its
// start and moves it on; the first two give nothing where they cannot vouch for the result.
namespace surereel::detail {

[[nodiscard]] std::optional<FrameTable> table_from_samples(av::Demuxer& demuxer,
                                                           const VideoParameters& video,
                                                           Call& call);

[[nodiscard]] std::optional<FrameTable> table_from_scan(av::Demuxer& demuxer,
                                                        const VideoParameters& video, Call& call);

/// Also sets the size of the first picture. `settings.threads` is as `Options::num_threads`.
[[nodiscard]] FrameTable table_from_decode(av::Demuxer& demuxer, DecoderSettings settings,
                                           Size& first_size, Call& call,
                                           const PictureObserver& on_picture = {});

[[nodiscard]] inline PacketEntry entry_of(const AVPacket& packet) {
  return {packet.pos, packet.pts != AV_NOPTS_VALUE ? packet.pts : packet.dts, packet.size};
}

/// Never one of the two that stand in for a digest.
[[nodiscard]] std::uint32_t digest_of(const AVFrame& picture);

}  // namespace surereel::detail
