#pragma once

#include "bitstream/packet_facts.h"

// One function for each codec's packets.
namespace surereel::detail {

/// A NAL unit, or a unit of an MPEG stream.
struct Unit {
  /// With its start code or length.
  ByteSpan framed;
  /// Never empty.
  ByteSpan body;
};

/// A `length_size` of 0 splits at start codes. Clears `intact` if the lengths do not add up.
[[nodiscard]] std::vector<Unit> split_units(ByteSpan packet, int length_size, bool& intact);

/// The start of a NAL unit's payload, without the bytes that keep start codes from appearing.
[[nodiscard]] std::vector<std::uint8_t> unescaped(ByteSpan payload, std::size_t most);

/// These read an avcC or hvcC record into `sequence`, and return its length size.
int read_avc_record(ByteSpan record, SequenceFacts& sequence);
int read_hevc_record(ByteSpan record, SequenceFacts& sequence);

[[nodiscard]] PacketFacts inspect_h264(const std::vector<Unit>& units, SequenceFacts& sequence);
[[nodiscard]] PacketFacts inspect_hevc(const std::vector<Unit>& units, SequenceFacts& sequence);
[[nodiscard]] PacketFacts inspect_mpeg2(const std::vector<Unit>& units);
[[nodiscard]] PacketFacts inspect_mpeg4(const std::vector<Unit>& units);
[[nodiscard]] PacketFacts inspect_vp8(ByteSpan packet);
[[nodiscard]] PacketFacts inspect_vp9(ByteSpan packet);
[[nodiscard]] PacketFacts inspect_av1(ByteSpan packet);

}  // namespace surereel::detail
