#pragma once

#include <filesystem>

#include "av/ffmpeg.h"
#include "av/picture_format.h"
#include "base/call.h"
#include "surereel/prepare.h"

namespace surereel::detail {

/// What a copy is for.
enum class Purpose { Sampling, Keeping };

struct CopyDefaults {
  std::optional<int> size;
  double crf;
  int gop;
};

/// docs/preparing.md has the measurements behind these.
[[nodiscard]] constexpr CopyDefaults defaults_for(Purpose purpose) {
  return purpose == Purpose::Sampling ? CopyDefaults{256, 21, 16}
                                      : CopyDefaults{std::nullopt, 17, 60};
}
/// OpenH264's GOP for sampling, in place of the default.
inline constexpr int kOpenH264Gop = 2;

/// Throws std::invalid_argument for what is wrong whatever the source.
void validate_copy(const CopyOptions& copy);
/// Throws std::invalid_argument unless the extension names a container that keeps any times.
const AVOutputFormat& container_for_copy(const std::filesystem::path& destination);
/// Throws UnsupportedError.
const AVCodec& encoder_for_copy(const CopyOptions& copy, const AVOutputFormat& container,
                                Call& call);

/// The options that suit the purpose, under the caller's own.
[[nodiscard]] Encoding encoding_for(const AVCodec& encoder, Purpose purpose,
                                    const CopyOptions& copy);
/// Its sides are even, and no longer than the source's unless they must be.
[[nodiscard]] Size size_of_copy(Size upright, std::optional<int> shorter_side, int least_side = 2);

/// What a copy shows of its source's pictures.
struct CopyShape {
  /// A crop, a size with both sides, and a fit.
  PictureOptions picture;
  double pixel_aspect = 1;
};

/// A copy that is resized has square pixels. One that is not keeps its source's, and says so.
[[nodiscard]] CopyShape shape_of_copy(const av::PictureFormat& source, const CopyOptions& copy,
                                      const AVCodec& encoder);

}  // namespace surereel::detail
