#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "bitstream/bit_reader.h"
#include "surereel/picture.h"

namespace surereel::detail {

/// The codecs whose packets we can read. `Independent` has one whole picture in each packet and
/// honest key flags; of `Opaque`, nothing is known.
enum class Syntax { H264, Hevc, Mpeg2, Mpeg4, Vp8, Vp9, Av1, Independent, Opaque };

/// What a packet's own headers say, as opposed to its container.
struct PacketFacts {
  /// Decoding can start here, and gives this picture and all shown after it exactly.
  bool entry = false;
  /// No other picture depends on the packet, so it can be left out.
  bool disposable = false;
  /// The picture order count starts again here.
  bool resets_order = false;
  /// An MPEG B-picture, which is shown before the picture that came before it.
  bool bidirectional = false;
  /// It may make a decoder drop or repeat pictures, so only decoding can number them.
  bool irregular = false;
  /// It has every header that its pictures need.
  bool self_sufficient = false;
  /// Pictures to show. In H.264 a field counts as one.
  int pictures = 0;
  /// Parameter sets and the like, which outlast the packet, each with its framing.
  std::vector<ByteSpan> headers;
  /// An encoder's note of its version, by which FFmpeg chooses its workarounds.
  std::vector<ByteSpan> signatures;
  /// Given by the keyframes of VP8 and VP9.
  std::optional<Size> size;
};

/// What the sequence headers allow.
struct SequenceFacts {
  bool may_reorder = true;
  bool may_have_fields = true;
  /// HEVC's highest temporal layer: the only one whose non-reference pictures nothing needs.
  int top_layer = 7;
};

/// Reads the packets of one stream. It is safe on any bytes.
class PacketInspector {
 public:
  PacketInspector(Syntax syntax, ByteSpan extradata);

  /// The spans in the result point into `packet`.
  [[nodiscard]] PacketFacts inspect(ByteSpan packet, bool flagged_key);
  /// From the latest sequence header seen.
  [[nodiscard]] const SequenceFacts& sequence() const noexcept { return sequence_; }

 private:
  Syntax syntax_;
  /// The bytes in each NAL unit's length, or 0 where start codes part the units.
  int length_size_ = 0;
  SequenceFacts sequence_;
};

}  // namespace surereel::detail
