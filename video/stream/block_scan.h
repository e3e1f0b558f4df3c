#pragma once

// Note: scanning Matroska by its headers
//
// A scan needs only the first bytes of each picture, but FFmpeg's demuxer allocates, copies and
// parses every block of every track. So we walk the blocks ourselves, and fetch only what an
// inspector reads: of a slice of 50 kB, its first 520 bytes.
//
// Invariant: the packets are those that FFmpeg would give. Where that is not plain, as with
// damage, lacing or side data, the walk gives up and the demuxer reads the file.

#include <functional>

#include "av/video_parameters.h"

namespace surereel::detail {

/// Visits each packet of a stream whose framing is `MatroskaBlock`, or returns false at some point.
/// Only their headers are to be read, and they have no dts. The demuxer stays at its start.
[[nodiscard]] bool skim_blocks(av::Demuxer& demuxer, const VideoParameters& video,
                               const std::function<void(const AVPacket&)>& visit, Call& call);

}  // namespace surereel::detail
