#pragma once

#include "bitstream/picture_file.h"

namespace surereel::detail {

/// Whether it is a still HEIC or AVIF. Sequences have other brands.
[[nodiscard]] bool is_heif(std::string_view head);
/// `supported` is `PictureSupport::heif`.
[[nodiscard]] std::optional<std::string> why_heif_is_not_read_whole(const ReadAt& read,
                                                                    bool supported);

}  // namespace surereel::detail
