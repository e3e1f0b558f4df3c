#pragma once

#include <string>

#include "surereel/writer.h"

// What a writer is given is checked here. These throw std::invalid_argument.
namespace surereel::detail {

/// Of (T, H, W, 3), or also of (H, W, 3) if `least_axes` is 3.
[[nodiscard]] Size size_of_pictures(const Tensor& pictures, std::size_t least_axes);
[[nodiscard]] int channels_of(const Tensor& samples);
void validate_writing(Size size, int channels, const WriterOptions& options);
/// All that can be checked before the size is known. It also throws if no file can be made there.
void check_writable(const std::filesystem::path& path, int channels, const WriterOptions& options);

}  // namespace surereel::detail
