#pragma once

#include <optional>

#include "av/demuxer.h"
#include "index/frame_table.h"

namespace surereel::detail {

/// What lies between the offset that a demuxer gives a packet and the packet's own bytes. Where
/// that is known, a packet is read with no demuxer, which would have to search for it.
enum class PacketFraming : std::uint8_t { Unknown, None, FlvTag, MatroskaBlock };

/// More than any of them takes.
inline constexpr std::int64_t kLongestFraming = 32;

/// Unknown unless the stream's first packet is in the file just as the demuxer gave it.
[[nodiscard]] PacketFraming framing_of(const av::Demuxer& demuxer, const AVPacket& first,
                                       Call& call);

/// Where a packet's own bytes start. Empty for one that is framed in some other way.
[[nodiscard]] std::optional<std::int64_t> find_payload(PacketFraming framing,
                                                       const PacketEntry& entry, ByteStore& bytes,
                                                       Call& call);

}  // namespace surereel::detail
