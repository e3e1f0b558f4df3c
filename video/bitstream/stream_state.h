#pragma once

#include <map>
#include <string>
#include <utility>

#include "bitstream/packet_facts.h"
#include "bitstream/units.h"

namespace surereel::detail {

/// All that a decoder with no past must be told before a GOP.
struct Headers {
  /// The container's codec record, such as an avcC.
  std::string record{};
  /// The headers in force that came in packets, framed as packets frame them.
  std::string units{};
  /// The transfer function that an SEI message gives in place of the header's, or 0.
  std::uint8_t transfer = 0;

  auto operator<=>(const Headers&) const = default;
};

/// In the order in which a decoder must have them. By an encoder's signature, FFmpeg chooses its
/// workarounds for that encoder's faults.
enum class HeaderKind : std::uint8_t { Video, Sequence, Picture, Signature };

/// What outlasts a packet, whatever the codec.
struct StreamState {
  /// A header replaces the one of its kind and number.
  using Place = std::pair<HeaderKind, int>;

  void keep(Place place, ByteSpan framed, PacketFacts& facts) {
    units[place] = text_of(framed);
    facts.sets_state = true;
  }

  std::map<Place, std::string> units;
  SequenceFacts sequence;
  std::uint8_t transfer = 0;
  /// Film grain has been asked for since the last closed entry.
  bool grain = false;
  /// That of the last orientation message or EXIF. Empty if none has come since an open entry.
  std::optional<Orientation> orientation;
  /// The last picture is coded as fields, wholly or by macroblock. Read for H.264 and MPEG-4.
  bool field_coded = false;
};

}  // namespace surereel::detail
