#include "loader/clip_geometry.h"

#include <utility>

#include "convert/cpu/converter.h"
#include "convert/geometry.h"
#include "loader/insist.h"

namespace surereel::detail::loader {
namespace {

std::optional<Size> both_sides(const Extent& extent) {
  if (const int* side = std::get_if<int>(&extent)) return Size{*side, *side};
  if (const Size* both = std::get_if<Size>(&extent)) return *both;
  return std::nullopt;
}

/// The specs of options that give one shape whatever the video, and otherwise none.
FrameSpecs specs_from_options(const PictureOptions& picture) {
  if (picture.pixels == Pixels::Yuv) return {};
  // A size that keeps the aspect depends on the shape of the file's pixels.
  if (const auto& crop = picture.crop; crop && !keeps_aspect(picture)) {
    PictureOptions at_origin = picture;
    at_origin.crop.reset();
    return output_specs(at_origin, {.size = {crop->height, crop->width}, .orientation = {}});
  }
  if (const Size* size = std::get_if<Size>(&picture.size)) {
    return output_specs(picture, {.size = *size, .orientation = {}});
  }
  const std::optional<Size> kept = both_sides(picture.center_crop);
  if (!kept) return {};
  return output_specs({.pixels = picture.pixels, .dtype = picture.dtype, .layout = picture.layout},
                      {.size = *kept, .orientation = {}});
}

}  // namespace

ClipGeometry::ClipGeometry(PictureOptions options, const ClipOptions& clips)
    : picture(std::move(options)) {
  validate(picture);
  insist(!picture.borrow, "borrow gives single frames, so a ClipLoader cannot use it");
  insist(clips.crops == 1 || picture.pixels != Pixels::Yuv,
         "crops cannot be used with pixels=\"yuv\"");
  if (clips.random_resized_crop) {
    const std::optional<Size> size = both_sides(picture.size);
    insist(size.has_value(), "random_resized_crop needs size");
    picture.size = size.value_or(Size{});
  }
  if (clips.crops > 1) {
    if (!both_sides(picture.center_crop)) {
      insist(std::holds_alternative<int>(picture.size),
             "crops needs the size of its window: give center_crop, or an int for size");
      picture.center_crop = picture.size;
    }
    window = both_sides(picture.center_crop);
  }
  validate(picture);
  fixed_specs = specs_from_options(picture);
  if (window) picture.center_crop = {};
}

PictureOptions with_size(PictureOptions picture, const Extent& size) {
  if (std::holds_alternative<std::monostate>(size)) return picture;
  picture.size = size;
  picture.max_pixels = picture.min_pixels = std::nullopt;
  picture.multiple_of = 1;
  if (std::holds_alternative<Size>(size)) picture.max_size.reset();
  return picture;
}

}  // namespace surereel::detail::loader
