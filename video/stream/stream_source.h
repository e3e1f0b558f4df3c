#pragma once

#include <memory>

#include "av/demuxer.h"
#include "stream/packet_framing.h"

namespace surereel::detail {

/// Where a stream's packets are to be had.
struct StreamSource {
  av::Input input;
  av::StreamChoice choice;
  std::int64_t pixel_limit = 0;
  PacketFraming framing = PacketFraming::Unknown;

  [[nodiscard]] std::unique_ptr<av::Demuxer> open(av::Probing probing, Call& call) const {
    return std::make_unique<av::Demuxer>(input, choice, probing, pixel_limit, call);
  }
};

}  // namespace surereel::detail
