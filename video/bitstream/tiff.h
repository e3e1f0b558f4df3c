#pragma once

#include "bitstream/picture_file.h"

namespace surereel::detail {

/// EXIF is a TIFF too.
[[nodiscard]] bool is_tiff(std::string_view head);
[[nodiscard]] Orientation read_tiff_orientation(const ReadAt& read);
[[nodiscard]] std::optional<std::string> why_tiff_is_not_read_whole(const ReadAt& read);

}  // namespace surereel::detail
