#pragma once

#include <cstring>

#include "av/ffmpeg.h"

// FFmpeg copies some colour tags from the file unchecked. In C++, even reading an enum that holds
// such a number is undefined, so they become "unspecified" as they leave FFmpeg.
namespace surereel::av {

/// Newer FFmpegs number tags of their own from here, above all that a file's byte can hold.
inline constexpr unsigned kFirstExtendedTag = 256;

template <class Tag>
void mend_tag(Tag& tag, Tag count, Tag unspecified, bool extensible = false) {
  unsigned number = 0;
  static_assert(sizeof tag == sizeof number);
  std::memcpy(&number, &tag, sizeof number);
  const bool known = number < static_cast<unsigned>(count);
  if (!known && !(extensible && number >= kFirstExtendedTag)) tag = unspecified;
}

/// For an AVFrame or AVCodecParameters, which name the matrix differently.
void mend_colour_tags(auto& tagged, AVColorSpace& matrix) {
  mend_tag(matrix, AVCOL_SPC_NB, AVCOL_SPC_UNSPECIFIED);
  mend_tag(tagged.color_range, AVCOL_RANGE_NB, AVCOL_RANGE_UNSPECIFIED);
  mend_tag(tagged.color_primaries, AVCOL_PRI_NB, AVCOL_PRI_UNSPECIFIED, true);
  mend_tag(tagged.color_trc, AVCOL_TRC_NB, AVCOL_TRC_UNSPECIFIED, true);
  mend_tag(tagged.chroma_location, AVCHROMA_LOC_NB, AVCHROMA_LOC_UNSPECIFIED);
}

struct ColourTags {
  AVColorSpace matrix = AVCOL_SPC_UNSPECIFIED;
  AVColorRange range = AVCOL_RANGE_UNSPECIFIED;
  AVColorPrimaries primaries = AVCOL_PRI_UNSPECIFIED;
  AVColorTransferCharacteristic transfer = AVCOL_TRC_UNSPECIFIED;
  AVChromaLocation siting = AVCHROMA_LOC_UNSPECIFIED;

  bool operator==(const ColourTags&) const = default;
};

inline AVColorSpace& matrix_in(AVFrame& frame) { return frame.colorspace; }
inline AVColorSpace& matrix_in(AVCodecParameters& parameters) { return parameters.color_space; }

ColourTags tags_of(auto& tagged) {
  mend_colour_tags(tagged, matrix_in(tagged));
  return {matrix_in(tagged), tagged.color_range, tagged.color_primaries, tagged.color_trc,
          tagged.chroma_location};
}

void set_tags(auto& tagged, const ColourTags& tags) {
  matrix_in(tagged) = tags.matrix;
  tagged.color_range = tags.range;
  tagged.color_primaries = tags.primaries;
  tagged.color_trc = tags.transfer;
  tagged.chroma_location = tags.siting;
}

/// "PQ", "HLG", or null for a picture that is not HDR.
[[nodiscard]] inline const char* hdr_name(const AVFrame& picture) {
  if (picture.color_trc == AVCOL_TRC_SMPTE2084) return "PQ";
  return picture.color_trc == AVCOL_TRC_ARIB_STD_B67 ? "HLG" : nullptr;
}

}  // namespace surereel::av
