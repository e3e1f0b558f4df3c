#include "convert/cpu/converter.h"

#include <variant>

#include "av/still_picture.h"
#include "convert/cpu/rgba_painter.h"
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
  State(PictureOptions options, const av::PictureFormat& first, const std::optional<Crop>& window)
      : options_(std::move(options)), first_(first), window_(window) {
    plan(first.orientation);
  }

  void convert(const AVFrame& frame, std::span<std::byte* const> slots,
               std::ptrdiff_t channel_stride) {
    if (frame.width <= 0 || frame.height <= 0 || frame.data[0] == nullptr) {
      throw UnsupportedError("", "the decoder gave a picture with no pixels");
    }
    const av::Orientation orientation = av::own_orientation(frame).value_or(first_.orientation);
    if (options_.rotate && orientation != planned_for_) plan(orientation);
    const PlanarPicture picture = unpacker_.unpack(frame);
    if (auto* rgba = std::get_if<RgbaPainter>(&*painter_)) {
      rgba->paint(picture, unpacker_.unpack_alpha(frame), slots[0], channel_stride);
    } else {
      std::get<Painter>(*painter_).paint(picture, slots, channel_stride);
    }
  }

 private:
  /// Pictures that are turned this way get the first one's upright size.
  void plan(av::Orientation orientation) {
    av::PictureFormat format = first_;
    format.orientation = orientation;
    const bool across = (orientation.quarter_turns - first_.orientation.quarter_turns) % 2 != 0;
    if (across) std::swap(format.size.height, format.size.width);
    const Geometry geometry = checked_geometry(options_, format, window_);
    std::optional<PlanarFormat> yuv;
    if (options_.pixels == Pixels::Yuv) yuv = yuv_format(options_, format);
    if (yuv && across) std::swap(yuv->chroma_rows, yuv->chroma_columns);
    if (options_.pixels == Pixels::Rgba) {
      painter_.emplace(std::in_place_type<RgbaPainter>, options_, geometry);
    } else {
      painter_.emplace(std::in_place_type<Painter>, options_, geometry, yuv);
    }
    planned_for_ = orientation;
  }

  PictureOptions options_;
  av::PictureFormat first_;
  std::optional<Crop> window_;
  Unpacker unpacker_;
  av::Orientation planned_for_;
  std::optional<std::variant<Painter, RgbaPainter>> painter_;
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
