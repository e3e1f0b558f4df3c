#include "convert/cpu/converter.h"

#include <variant>

#include "convert/cpu/frame_layout.h"
#include "convert/cpu/native_pass.h"
#include "convert/cpu/resize_pass.h"
#include "convert/cpu/unpacker.h"
#include "convert/cpu/yuv_pass.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

Geometry checked_geometry(const PictureOptions& options, const av::PictureFormat& first,
                          const std::optional<Crop>& window) {
  validate(options);
  return plan_geometry(options, first, window);
}

}  // namespace

FrameSpecs output_specs(const PictureOptions& options, const av::PictureFormat& first,
                        const std::optional<Crop>& window) {
  const Geometry geometry = checked_geometry(options, first, window);
  if (options.pixels == Pixels::Yuv) return yuv_specs(geometry, yuv_format(options, first));
  const auto [height, width] = geometry.canvas;
  const int channels = channel_count(options);
  return {{options.dtype, options.layout != Layout::HWC ? Shape{channels, height, width}
                                                        : Shape{height, width, channels}}};
}

class Converter::State {
 public:
  State(const PictureOptions& options, const av::PictureFormat& first,
        const std::optional<Crop>& window)
      : options_(options),
        geometry_(checked_geometry(options, first, window)),
        layout_(options, geometry_) {
    if (options.pixels == Pixels::Yuv) yuv_ = yuv_format(options, first);
  }

  void convert(const AVFrame& frame, std::span<std::byte* const> slots,
               std::ptrdiff_t channel_stride) {
    if (frame.width <= 0 || frame.height <= 0 || frame.data[0] == nullptr) {
      throw UnsupportedError("", "the decoder gave a picture with no pixels");
    }
    const PlanarPicture picture = unpacker_.unpack(frame);
    if (!pass_ || picture.format != planned_for_) plan(picture.format);
    if (auto* yuv = std::get_if<YuvPass>(&*pass_)) return yuv->run(picture.planes, slots);
    const OutputRows rows = layout_.prepare(slots[0], channel_stride);
    if (auto* native = std::get_if<NativePass>(&*pass_)) native->run(picture.planes, rows);
    if (auto* resize = std::get_if<ResizePass>(&*pass_)) resize->run(picture.planes, rows);
  }

 private:
  void plan(const PlanarFormat& format) {
    if (yuv_) {
      pass_.emplace(std::in_place_type<YuvPass>, geometry_, *yuv_, format);
    } else if (geometry_.is_native(format.size)) {
      pass_.emplace(std::in_place_type<NativePass>, options_, geometry_, format);
    } else {
      pass_.emplace(std::in_place_type<ResizePass>, options_, geometry_, format);
    }
    planned_for_ = format;
  }

  PictureOptions options_;
  Geometry geometry_;
  FrameLayout layout_;
  std::optional<PlanarFormat> yuv_;
  Unpacker unpacker_;
  PlanarFormat planned_for_;
  std::optional<std::variant<NativePass, ResizePass, YuvPass>> pass_;
};

Converter::Converter(const PictureOptions& options, const av::PictureFormat& first,
                     const std::optional<Crop>& window)
    : state_(std::make_unique<State>(options, first, window)) {}
Converter::Converter(Converter&&) noexcept = default;
Converter& Converter::operator=(Converter&&) noexcept = default;
Converter::~Converter() = default;

void Converter::convert(const AVFrame& picture, std::span<std::byte* const> slots,
                        std::ptrdiff_t channel_stride) {
  state_->convert(picture, slots, channel_stride);
}

}  // namespace surereel::detail
