#pragma once

#include <cstdint>
#include <string_view>

#include "av/ffmpeg.h"
#include "bitstream/packet_facts.h"

namespace surereel::av {

/// What FFmpeg does with a codec that the layers above have to allow for, as bits. Each holds from
/// version 4.2 to 9 unless it says otherwise, and names the file in which to see it.
enum Trait : std::uint32_t {
  /// Its first packet gives its size, so MP4 and Matroska need no probing (demux.c).
  kNeedsNoProbe = 1U << 0U,
  /// Only its parser knows that size, since we do not read so far (`*_parser.c`).
  kSizeByParser = 1U << 1U,
  /// Its mapping to MP4 makes each sample one frame.
  kSamplesAreFrames = 1U << 2U,
  /// Its packets may be cut anew by a parser, so they are not where the container has them
  /// (`need_parsing` in mov.c, avidec.c and matroskadec.c).
  kRecutByParser = 1U << 3U,
  /// A flush leaves its decoder as new. The others keep tables, a canvas or a guess at the encoder.
  kFlushForgets = 1U << 4U,
  /// Its frame threads hand a picture on before it is known to be damaged (h263dec.c).
  kFrameThreadsHideDamage = 1U << 5U,
  /// They flag a copy of the picture that is never given out, before 6.1 (h264dec.c).
  kFrameThreadsLoseFlags = 1U << 6U,
  /// It may stop part way through a picture without a word (hevcdec.c, vp8.c, mjpegdec.c).
  kLeavesPicturesUnfinished = 1U << 7U,
  /// After a start between keyframes it gives nothing until the picture has been refreshed; but it
  /// does give an open GOP's leading pictures, predicted from grey (h264_slice.c).
  kWaitsForRecovery = 1U << 8U,
  /// It guesses how deep the reordering is, and drops a picture when it guessed too low
  /// (`h264_select_output_frame`).
  kGuessesReordering = 1U << 9U,
  /// After a fault it may refuse even intact GOPs (libdav1d.c), or spoil them a little (H.264).
  kStaysBroken = 1U << 10U,
  /// Version 9 keeps the record's colour tags where a later header has none (libdav1d.c).
  kKeepsRecordTags = 1U << 11U,
  /// Version 6.1 follows a null pointer at its first picture with film grain (hevcdec.c).
  kGrainCrashes = 1U << 12U,
  /// When drained after a picture that was not coded, it may give the last again (h263dec.c).
  kDrainRepeats = 1U << 13U,
  /// Its slices may end in a CRC, of which a mismatch is only logged (ffv1dec.c).
  kMayHaveChecksums = 1U << 14U,
  /// Its motion vectors can be exported, though a frame thread may do so before they have all been
  /// decoded (`ff_print_debug_info2` in mpegutils.c).
  kExportsMotion = 1U << 15U,
  /// The picture that a drain gives comes without them (h263dec.c, mpeg12dec.c, rv10.c).
  kDrainDropsMotion = 1U << 16U,
  /// Those of its B pictures are never stored, so others are exported (`decode_slice` in
  /// h263dec.c).
  kStaleBMotion = 1U << 17U,
  /// A part of a macroblock gets a zero vector for a direction that only other parts use
  /// (h264_cabac.c, h264_cavlc.c).
  kZeroForUnusedList = 1U << 18U,
  /// So does an intra block of a P picture (`parse_mb_skip` in wmv2dec.c).
  kIntraLooksStill = 1U << 19U,
};

struct CodecTraits {
  AVCodecID codec;
  detail::Syntax syntax;
  std::uint32_t traits = 0;
  /// A NAL unit that holds no picture, by which to wait for one frame thread: a delimiter.
  std::string_view filler{};
  /// The decoder that reads WebM's alpha, which FFmpeg's own pass over.
  const char* alpha_decoder = nullptr;

  [[nodiscard]] bool has(Trait trait) const { return (traits & trait) != 0; }
};

/// A codec with no row of its own is `Syntax::Opaque`, and has no traits.
[[nodiscard]] const CodecTraits& traits_of(AVCodecID codec);

}  // namespace surereel::av
