#pragma once

#include <cstring>
#include <optional>

#include "av/handles.h"
#include "bitstream/orientation.h"

namespace surereel::av {

/// Matrices that not every FFmpeg can name. The first is ITU-T H.273's number.
inline constexpr int kIptMatrix = 15;
inline constexpr int kLastMatrix = 17;
inline constexpr int kDolbyVisionMatrix = 256;

/// What is known of a decoded picture that an AVFrame has no field for. It travels with the frame.
struct PictureNotes {
  /// Empty where it is that of the stream's first picture.
  std::optional<detail::Orientation> orientation{};
  /// One of the matrices above, in place of the frame's; or 0.
  int matrix = 0;
  /// Its even and odd rows are two fields, each with chroma rows of its own.
  bool woven = false;

  bool operator==(const PictureNotes&) const = default;
};

[[nodiscard]] inline PictureNotes notes_of(const AVFrame& frame) {
  PictureNotes notes;
  if (frame.opaque_ref != nullptr) std::memcpy(&notes, frame.opaque_ref->data, sizeof notes);
  return notes;
}

inline void set_notes(AVFrame& frame, const PictureNotes& notes) {
  av_buffer_unref(&frame.opaque_ref);
  if (notes == PictureNotes{}) return;
  frame.opaque_ref = allocated(av_buffer_alloc(sizeof notes));
  std::memcpy(frame.opaque_ref->data, &notes, sizeof notes);
}

}  // namespace surereel::av
