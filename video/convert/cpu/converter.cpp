#include "convert/cpu/converter.h"

#include <cmath>
#include <utility>
#include <variant>

#include "av/colour_tags.h"
#include "av/picture_notes.h"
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

bool changes_nothing(const Geometry& geometry) {
  const Size size{geometry.rows.pixels, geometry.columns.pixels};
  return geometry.is_native(size) && geometry.output_size() == size && geometry.canvas == size &&
         !geometry.transposed && !geometry.rows.reversed && !geometry.columns.reversed;
}

double displayed_aspect(const PictureOptions& options, const av::PictureFormat& format) {
  const Size size = options.rotate ? format.upright_size() : format.size;
  return pixel_aspect_of(options, format) * size.width / size.height;
}

/// Whether the options bring a picture of any shape to one size, without distorting it.
bool fits_any_shape(const PictureOptions& options) {
  if (options.crop) return false;
  if (options.fit != Fit::Stretch) return true;
  const int* shorter = std::get_if<int>(&options.size);
  const int* side = std::get_if<int>(&options.center_crop);
  const Size* both = std::get_if<Size>(&options.center_crop);
  if (shorter == nullptr || options.max_size) return false;
  return side != nullptr ? *side <= *shorter
                         : both != nullptr && std::max(both->height, both->width) <= *shorter;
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
    plan(first);
  }

  void convert(const AVFrame& frame, std::span<std::byte* const> slots,
               std::ptrdiff_t channel_stride) {
    if (frame.width <= 0 || frame.height <= 0 || frame.data[0] == nullptr) {
      throw UnsupportedError("", "the decoder gave a picture with no pixels");
    }
    if (const av::PictureFormat format = format_of(frame); format != planned_for_) plan(format);
    // Unpacking a PNG or a GIF is often all that there is to do.
    if (wants_whole_planes_ && Size{frame.height, frame.width} == planned_for_.size &&
        Unpacker::is_packed_rgb(frame) && av::hdr_name(frame) == nullptr) {
      if (channel_stride == 0) channel_stride = std::ptrdiff_t{frame.height} * frame.width;
      return unpacker_.split_packed_rgb(frame, {slots[0], frame.width, channel_stride});
    }
    const PlanarPicture picture =
        options_.pixels == Pixels::Yuv ? unpacker_.unpack(frame) : unpacker_.unpack_colours(frame);
    if (auto* rgba = std::get_if<RgbaPainter>(&*painter_)) {
      rgba->paint(picture, unpacker_.unpack_alpha(frame), slots[0], channel_stride);
    } else {
      std::get<Painter>(*painter_).paint(picture, slots, channel_stride);
    }
  }

 private:
  /// What to plan a picture's geometry by. Every result has the first one's size, so a picture of
  /// another shape is stretched to the first one's, unless the options can fit it as it is.
  [[nodiscard]] av::PictureFormat format_of(const AVFrame& frame) const {
    const av::Orientation orientation =
        options_.rotate ? av::notes_of(frame).orientation.value_or(first_.orientation)
                        : first_.orientation;
    const av::PictureFormat stretched = turned_to(orientation, first_);
    if (window_ || !fits_any_shape(options_)) return stretched;
    av::PictureFormat own = first_;
    own.size = {frame.height, frame.width};
    own.orientation = orientation;
    const av::PixelAspect stated{frame.sample_aspect_ratio.num, frame.sample_aspect_ratio.den};
    if (stated.is_known() || own.size != first_.size) own.pixel_aspect = stated;
    const double change = displayed_aspect(options_, own) / displayed_aspect(options_, first_);
    return std::abs(change - 1) > 0.01 ? own : stretched;
  }

  void plan(const av::PictureFormat& format) {
    const bool across = is_across(format.orientation, first_.orientation);
    const Geometry geometry = checked_geometry(options_, format, window_);
    std::optional<PlanarFormat> yuv;
    if (options_.pixels == Pixels::Yuv) yuv = yuv_format(options_, format);
    if (yuv && across) std::swap(yuv->chroma_rows, yuv->chroma_columns);
    if (options_.pixels == Pixels::Rgba) {
      painter_.emplace(std::in_place_type<RgbaPainter>, options_, geometry);
    } else {
      painter_.emplace(std::in_place_type<Painter>, options_, geometry, yuv);
    }
    wants_whole_planes_ = options_.pixels == Pixels::Rgb && options_.dtype == DType::UInt8 &&
                          options_.layout != Layout::HWC && changes_nothing(geometry);
    planned_for_ = format;
  }

  PictureOptions options_;
  av::PictureFormat first_;
  std::optional<Crop> window_;
  Unpacker unpacker_;
  av::PictureFormat planned_for_;
  bool wants_whole_planes_ = false;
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
