#pragma once

#include <cstdint>
#include <optional>

#include "bitstream/bit_reader.h"
#include "bitstream/orientation.h"
#include "surereel/picture.h"

namespace surereel::detail {

/// The codecs whose packets we can read. `Jpeg` and `Independent` have one whole picture in each
/// packet and honest key flags; of `Opaque`, nothing is known.
enum class Syntax {
  H264,
  Hevc,
  Mpeg2,
  Mpeg4,
  Vp8,
  Vp9,
  Av1,
  Jpeg,
  Independent,
  MsMpeg4,
  Wmv2,
  Sorenson,
  Theora,
  Gif,
  Opaque,
};

/// Whether its packets are made of NAL units, or of MPEG's units. Only these reorder pictures.
[[nodiscard]] constexpr bool has_units(Syntax syntax) { return syntax <= Syntax::Mpeg4; }

[[nodiscard]] constexpr bool has_nal_units(Syntax syntax) { return syntax <= Syntax::Hevc; }

/// Whether its headers, and so its colour tags, may change from one GOP to the next.
[[nodiscard]] constexpr bool has_own_headers(Syntax syntax) { return syntax <= Syntax::Av1; }

/// What an encoder says that a picture decodes to.
struct PictureHash {
  /// Before cropping.
  Size size{};
  /// `hash_of` the MD5s of its planes, end to end.
  std::size_t value = 0;
};

/// What a packet's own headers say, as opposed to its container.
struct PacketFacts {
  /// Pictures to show. A pair of fields is one, counted at its first.
  int pictures = 0;
  /// Rises in the order in which pictures are shown. Empty if the headers cannot be read.
  std::optional<std::int64_t> rank{};
  /// Decoding can start here, and gives this picture and all shown after it exactly.
  bool entry = false;
  /// An entry that ends all that came before: even pictures shown before it need nothing earlier.
  bool closed = false;
  /// It completes an intra refresh. After a start between keyframes, pictures are exact from here.
  bool refreshed = false;
  /// It does not follow on from the packets before, so it takes a decoder with no past.
  bool restarts = false;
  /// A picture that it is predicted from was not in the stream.
  bool lacks_reference = false;
  /// No other picture depends on the packet, so it can be left out.
  bool disposable = false;
  /// A slice that fails can harm later pictures that are not predicted from it. In H.264's CAVLC it
  /// can fail with coefficients read, and FFmpeg adds those to another block (h264_cavlc.c).
  bool leaves_residue = false;
  /// It may make a decoder drop or repeat pictures, so only decoding can number them.
  bool irregular = false;
  /// Its pixels may depend on earlier pictures that it does not refer to, so only a decode of them
  /// all is sure to be right.
  bool needs_past = false;
  /// It is reordered further than its header allows, so only decoding shows where it comes out.
  bool late = false;
  /// Its units cannot be told apart, as after damage.
  bool mangled = false;
  /// It holds the first field of a frame, or the second, and not both.
  bool first_field = false;
  bool second_field = false;
  /// It has every header that its pictures need.
  bool has_headers = false;
  /// It has some header or message that outlasts it.
  bool sets_state = false;
  /// It has two parameter sets of one number, which differ.
  bool replaces_own_headers = false;
  /// It gives no picture, and the last stays on screen for its time.
  bool repeats = false;
  /// What a decoder is to be given, if not the whole packet. It lasts until the next is inspected.
  ByteSpan payload{};
  /// Given by the keyframes of VP8 and VP9.
  std::optional<Size> size{};
  /// Given by HEVC, if its encoder was asked to.
  std::optional<PictureHash> hash{};
};

/// What the sequence header in force says.
struct SequenceFacts {
  bool may_reorder = true;
  bool may_have_fields = true;
  /// False where FFmpeg would report a colour range that the stream does not give.
  bool states_range = true;
  /// These two are read for H.264 and HEVC. The matrix has ITU-T H.273's number, or is 0.
  std::uint8_t matrix = 0;
  PixelAspect pixel_aspect{};
  /// Hashes of the whole header, and of the part that a decoder cannot change while it runs.
  std::size_t identity = 0;
  std::size_t shape = 0;
};

}  // namespace surereel::detail
