#pragma once

// Note: motion vectors
//
// FFmpeg exports a decoder's tables as they lie, and some of what they hold was never a vector. In
// an MPEG-4 B picture it is whatever the memory last held. If one half of an H.264 macroblock looks
// forward and the other back, each half also gets a zero for the direction that it does not use.
// Its coordinates are those of the coded picture, before any cropping or turning.
//
// Invariant: a row is a vector that the stream holds, at its place in the frame that a reader
// gives. One that cannot be told from a placeholder is left out.

#include <array>
#include <vector>

#include "av/codec_traits.h"
#include "av/picture_format.h"

namespace surereel::detail {

/// As a row of `Motion::vectors`.
using MotionRow = std::array<float, 7>;

/// 'I', 'P' or 'B'.
[[nodiscard]] char picture_kind(const AVFrame& picture);

/// The picture must be progressive, and from a decoder that was set to export motion. `first` is
/// the format of the stream's first picture.
[[nodiscard]] std::vector<MotionRow> motion_rows(const AVFrame& picture,
                                                 const av::CodecTraits& traits,
                                                 const av::PictureFormat& first, bool rotate);

}  // namespace surereel::detail
