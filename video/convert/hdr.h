#pragma once

#include <optional>

#include "convert/colour.h"
#include "convert/cpu/kernels/tone_map.h"

namespace surereel::detail {

/// Whether PQ and HLG pictures become SDR under these options.
[[nodiscard]] inline bool maps_tone(const PictureOptions& options) {
  return options.tone_map.value_or(options.dtype != DType::UInt16 && options.pixels != Pixels::Yuv);
}

[[nodiscard]] bool is_hdr(const Colour& colour);

/// From rows of a PQ or HLG picture to BT.709 SDR. Empty for any other transfer function.
[[nodiscard]] std::optional<kernels::ToneMap> make_tone_map(const PlanarFormat& format,
                                                            RowScale scale);

}  // namespace surereel::detail
