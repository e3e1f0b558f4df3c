#pragma once

#include <optional>

#include "surereel/writer.h"

// What a writer is given is checked here. These throw std::invalid_argument.
namespace surereel::detail {

/// A view of one picture or several as (T, H, W, C). If it is known to be `count` pictures, any
/// layout that fits will do.
[[nodiscard]] Tensor pictures_in(const Tensor& pictures, Layout layout,
                                 std::optional<std::int64_t> count = {});
[[nodiscard]] int channels_of(const Tensor& samples);
/// Samples far outside -1 to 1 would be clipped to noise by all but PCM of floats.
void check_level(const Tensor& samples, const Encoding& encoding);
void validate_sound(int channels, std::optional<int> sample_rate);
void validate_fps(double fps);

}  // namespace surereel::detail
