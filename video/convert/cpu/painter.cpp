#include "convert/cpu/painter.h"

namespace surereel::detail {

Painter::Painter(PictureOptions options, const Geometry& geometry, std::optional<PlanarFormat> yuv)
    : options_(std::move(options)), geometry_(geometry), layout_(options_, geometry), yuv_(yuv) {}

void Painter::paint(const PlanarPicture& picture, std::span<std::byte* const> slots,
                    std::ptrdiff_t channel_stride) {
  if (!pass_ || picture.format != planned_for_) plan(picture.format);
  if (auto* yuv = std::get_if<YuvPass>(&*pass_)) return yuv->run(picture.planes, slots);
  const OutputRows rows = layout_.prepare(slots[0], channel_stride);
  if (auto* native = std::get_if<NativePass>(&*pass_)) native->run(picture.planes, rows);
  if (auto* resize = std::get_if<ResizePass>(&*pass_)) resize->run(picture.planes, rows);
  if (auto* floats = std::get_if<FloatPass>(&*pass_)) floats->run(picture.planes, rows);
}

void Painter::plan(const PlanarFormat& format) {
  if (yuv_) {
    pass_.emplace(std::in_place_type<YuvPass>, geometry_, *yuv_, format);
  } else if (format.is_float()) {
    pass_.emplace(std::in_place_type<FloatPass>, options_, geometry_, format);
  } else if (geometry_.is_native(format.size) || options_.interpolation == Interpolation::Nearest) {
    pass_.emplace(std::in_place_type<NativePass>, options_, geometry_, format);
  } else {
    pass_.emplace(std::in_place_type<ResizePass>, options_, geometry_, format);
  }
  planned_for_ = format;
}

}  // namespace surereel::detail
