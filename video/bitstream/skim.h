#pragma once

#include <functional>

#include "bitstream/packet_facts.h"

namespace surereel::detail {

/// Makes a part of a packet's memory hold the file's own bytes.
using FetchPart = std::function<void(ByteSpan part)>;

/// Whether an inspector reads only a small part of each packet.
[[nodiscard]] bool can_skim(Syntax syntax, int length_size);

/// Fetches all that an inspector reads of a packet. What the rest of it holds makes no difference.
void skim(Syntax syntax, int length_size, ByteSpan packet, const FetchPart& fetch);

}  // namespace surereel::detail
