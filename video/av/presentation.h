#pragma once

// How a decoded picture is to be shown: its colours, its orientation, the shape of its pixels and
// its fields. A decoder's own report will not do. It depends on FFmpeg's version, on the threads
// and on where decoding began, and leaves out what the container says.
//
// So a `Presentation` is taken from the headers as each packet is sent, and `present` writes it
// over that report when the picture comes out. It depends only on the packets since the last entry,
// so every route to a picture gives the same.

#include <optional>

#include "av/colour_tags.h"
#include "av/mp4_colour.h"
#include "av/picture_format.h"
#include "bitstream/inspector.h"

namespace surereel::detail {

/// What the container says, and what holds for the whole stream.
struct StreamPresentation {
  StreamPresentation() = default;
  StreamPresentation(const av::Demuxer& demuxer, Syntax coded_as, Call& call);

  Syntax syntax = Syntax::Opaque;
  av::ColourTags tags;
  std::vector<av::ColourDescription> descriptions;
  Orientation orientation;
  av::Margins margins;
  /// Where it is known it wins over the bitstream's, as in players.
  PixelAspect pixel_aspect;
  /// Its samples are Dolby Vision's IPT, which only each picture's RPU can turn into colours.
  bool dolby_ipt = false;
  bool is_pfm = false;
  /// The identity of the first picture's sequence header, and the orientation of that picture.
  std::size_t first_sequence = 0;
  Orientation first_orientation;
};

/// What the headers in force say of one picture.
struct Presentation {
  Presentation() = default;
  /// For the packet that `inspector` saw last.
  Presentation(const StreamPresentation& stream, const PacketInspector& inspector);

  av::ColourTags container_tags;
  /// They are a `colr` box's, which was written for this picture's parameter sets.
  bool container_wins = false;
  bool states_range = true;
  /// As in `StreamState` and `SequenceFacts`.
  std::uint8_t transfer = 0;
  std::uint8_t matrix = 0;
  bool field_coded = false;
  Orientation orientation;
  /// Unknown where the decoder's is to be used.
  PixelAspect pixel_aspect;
};

/// `decoded` are the bitstream's tags, as a decoder with no past reports them.
[[nodiscard]] av::ColourTags tags_in_force(const StreamPresentation& stream,
                                           const Presentation& picture, av::ColourTags decoded);

/// Sets a decoded picture's tags, pixel aspect and notes.
void present(AVFrame& frame, const StreamPresentation& stream, const Presentation& picture);

}  // namespace surereel::detail
