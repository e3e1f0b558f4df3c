#include "convert/motion_vectors.h"

#include <algorithm>
#include <cstdlib>
#include <span>
#include <utility>

#include "av/picture_notes.h"
#include "convert/geometry.h"

namespace surereel::detail {
namespace {

constexpr int kMacroblock = 16;

/// A block's extent and its displacement along one axis.
struct Travel {
  float start = 0;
  float length = 0;
  float shift = 0;
};

/// Takes one axis of the coded picture to the upright one.
class AxisMap {
 public:
  /// The decoder cropped `skipped` pixels from the start, and gave `extent`. A picture whose size
  /// is not the first one's is stretched, as its frame is.
  AxisMap(const Axis& axis, int skipped, int extent, bool flipped)
      : length_(static_cast<float>(axis.crop.length)),
        scale_(static_cast<float>(axis.pixels) / static_cast<float>(extent)),
        offset_(-static_cast<float>(skipped) * scale_) {
    if (flipped) reverse(static_cast<float>(axis.pixels));
    offset_ -= static_cast<float>(axis.crop.start);
    if (axis.reversed) reverse(length_);
  }

  /// The block is clipped to the picture, so its length may be 0.
  [[nodiscard]] Travel operator()(int centre, int size, float shift) const {
    const auto place = [&](int coded) {
      return std::clamp(static_cast<float>(coded) * scale_ + offset_, 0.0F, length_);
    };
    const float one = place(centre - size / 2);
    const float other = place(centre + size / 2);
    // Adding 0 turns -0 into 0.
    return {std::min(one, other), std::abs(other - one), shift * scale_ + 0.0F};
  }

 private:
  void reverse(float extent) {
    scale_ = -scale_;
    offset_ = extent - offset_;
  }

  float length_;
  float scale_;
  float offset_;
};

/// What the decoder cropped from the top and the left, which it did by moving the pointer.
Size skipped_pixels(const AVFrame& picture) {
  if (picture.linesize[0] < 0) return {0, 0};
  const auto bytes = static_cast<int>(picture.data[0] - picture.buf[0]->data);
  const int step = av_pix_fmt_desc_get(static_cast<AVPixelFormat>(picture.format))->comp[0].step;
  return {bytes / picture.linesize[0], bytes % picture.linesize[0] / step};
}

bool is_still(const AVMotionVector& vector) { return vector.motion_x == 0 && vector.motion_y == 0; }

/// FFmpeg lists the parts of a macroblock for one direction, and then again for the other.
bool may_be_unused(std::span<const AVMotionVector> vectors, std::size_t place) {
  const AVMotionVector& own = vectors[place];
  const std::size_t parts = kMacroblock * kMacroblock / (own.w * own.h);
  const std::size_t other = own.source < 0 ? place + parts : place - parts;
  return parts > 1 && other < vectors.size() && vectors[other].dst_x == own.dst_x &&
         vectors[other].dst_y == own.dst_y;
}

std::span<const AVMotionVector> exported_vectors(const AVFrame& picture) {
  const AVFrameSideData* side = av_frame_get_side_data(&picture, AV_FRAME_DATA_MOTION_VECTORS);
  if (side == nullptr) return {};
  return {reinterpret_cast<const AVMotionVector*>(side->data), side->size / sizeof(AVMotionVector)};
}

}  // namespace

char picture_kind(const AVFrame& picture) {
  switch (picture.pict_type) {
    case AV_PICTURE_TYPE_I:
    case AV_PICTURE_TYPE_SI:
      return 'I';
    case AV_PICTURE_TYPE_B:
      return 'B';
    default:
      return 'P';
  }
}

std::vector<MotionRow> motion_rows(const AVFrame& picture, const av::CodecTraits& traits,
                                   const av::PictureFormat& first, bool rotate) {
  const char kind = picture_kind(picture);
  if (kind == 'I' || (kind == 'B' && traits.has(av::kStaleBMotion))) return {};
  const av::Orientation own = av::notes_of(picture).orientation.value_or(first.orientation);
  const Geometry geometry =
      plan_geometry({.rotate = rotate}, rotate ? turned_to(own, first) : first);
  const Size skipped = skipped_pixels(picture);
  const AxisMap rows(geometry.rows, skipped.height, picture.height, picture.linesize[0] < 0);
  const AxisMap columns(geometry.columns, skipped.width, picture.width, false);

  const std::span<const AVMotionVector> vectors = exported_vectors(picture);
  std::vector<MotionRow> result;
  result.reserve(vectors.size());
  for (std::size_t place = 0; place < vectors.size(); ++place) {
    const AVMotionVector& vector = vectors[place];
    if (is_still(vector) &&
        (traits.has(av::kIntraLooksStill) ||
         (traits.has(av::kZeroForUnusedList) && may_be_unused(vectors, place)))) {
      continue;
    }
    const float unit = 1.0F / static_cast<float>(vector.motion_scale);
    Travel down = rows(vector.dst_y, vector.h, static_cast<float>(vector.motion_y) * unit);
    Travel across = columns(vector.dst_x, vector.w, static_cast<float>(vector.motion_x) * unit);
    if (down.length == 0 || across.length == 0) continue;
    if (geometry.transposed) std::swap(down, across);
    result.push_back({down.start, across.start, down.length, across.length, down.shift,
                      across.shift, static_cast<float>(vector.source)});
  }
  return result;
}

}  // namespace surereel::detail
