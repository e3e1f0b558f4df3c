#pragma once

#include <functional>
#include <optional>
#include <string>

#include "bitstream/orientation.h"

// The layout of picture files: what FFmpeg would read only a part of, and their EXIF.
namespace surereel::detail {

/// Gives so many bytes of a file from an offset, or fewer at its end.
using ReadAt = std::function<std::string(std::uint64_t offset, std::size_t count)>;

[[nodiscard]] ReadAt reading_from(ByteSpan file);

/// What this FFmpeg does with the files that only its newer versions know.
struct PictureSupport {
  bool animated_webp = false;
  /// HEIC, and the turns of HEIC and AVIF.
  bool heif = false;
};

/// Why FFmpeg would give one tile, one page, wrong values or black for this file, if it would. The
/// text ends with what to do. Any other kind of file costs one read of its first bytes.
[[nodiscard]] std::optional<std::string> why_not_read_whole(const ReadAt& read,
                                                            PictureSupport support);

/// From the EXIF of a JPEG, PNG, WebP or TIFF file, if it is one and has any.
[[nodiscard]] Orientation read_exif_orientation(ByteSpan file);

[[nodiscard]] bool is_animated_webp(std::string_view head);
/// An animation's first picture as a still WebP file. Empty if it does not fill the canvas.
[[nodiscard]] std::string first_picture_of_webp(ByteSpan file);

}  // namespace surereel::detail
