#include "convert/cpu/row_writer.h"

#include "convert/cpu/kernels/dispatch.h"
#include "convert/hdr.h"
#include "convert/levels.h"

namespace surereel::detail {
namespace {

using kernels::Arrangement;
using kernels::Three;

Three<Affine> channels_of(const PlanarFormat& format, bool tone_mapped, Pixels pixels) {
  constexpr double kUnit = 1.0 / kernels::kToneWhite;
  if (pixels == Pixels::Gray) {
    return {tone_mapped ? Affine{{0.2126 * kUnit, 0.7152 * kUnit, 0.0722 * kUnit}}
                        : to_gray(format)};
  }
  Three<Affine> rgb = tone_mapped
                          ? Three<Affine>{{{{kUnit, 0, 0}}, {{0, kUnit, 0}}, {{0, 0, kUnit}}}}
                          : to_rgb(format);
  if (pixels == Pixels::Bgr) std::swap(rgb[0], rgb[2]);
  return rgb;
}

}  // namespace

RowWriter::RowWriter(const PictureOptions& options, const PlanarFormat& format, RowScale scale,
                     int width)
    : kernels_(&kernels::dispatch().kernels), width_(width) {
  if (detail::maps_tone(options)) tone_map_ = make_tone_map(format, scale);
  const Three<Affine> channels = channels_of(format, tone_map_.has_value(), options.pixels);
  for (int c = 0; c < 3; ++c) {
    const Levels levels = levels_of(options, options.dtype, c);
    mixers_[c] = make_mixer(channels[c], tone_map_ ? RowScale{} : scale, levels.value_at(0),
                            levels.value_at(1));
  }

  const bool gray = options.pixels == Pixels::Gray;
  const bool luma_alone = gray && !tone_map_ && format.colour.model != Colour::Model::Rgb;
  const bool packed = !gray && options.layout == Layout::HWC;
  const Arrangement shape = luma_alone ? Arrangement::Single
                            : packed   ? Arrangement::Packed
                                       : Arrangement::Planar;
  store_ = kernels_->store.row.at(static_cast<int>(options.dtype))[static_cast<int>(shape)];
  if (tone_map_ && !gray && options.dtype == DType::UInt8) {
    narrow_ = kernels_->tone.narrow[packed ? 1 : 0];
    blue_first_ = options.pixels == Pixels::Bgr;
  }
  input_count_ = luma_alone ? 1 : format.plane_count();
  if (gray && !luma_alone) unwanted_ = spare_.bytes(size_of(options.dtype) * width_);
}

RowWriter::RowWriter(int depth, RowScale scale, int width)
    : RowWriter({.pixels = Pixels::Gray, .dtype = depth > 8 ? DType::UInt16 : DType::UInt8}, {},
                scale, width) {
  const double greatest = (1 << depth) - 1;
  mixers_[0] = make_mixer({{1 / greatest}}, scale, 0, greatest);
}

void RowWriter::write(const std::int16_t* first, const std::int16_t* second,
                      const std::int16_t* third, int y, OutputRows out) {
  if (input_count_ == 1) second = third = first;
  if (tone_map_) {
    const ScratchRows rows = mapped_.rows(3, sizeof(std::int16_t) * width_);
    const auto mapped = [&](int c) { return rows.row<std::int16_t>(c); };
    kernels_->tone.row({first, second, third}, *tone_map_, width_,
                       {mapped(0), mapped(1), mapped(2)});
    first = mapped(0);
    second = mapped(1);
    third = mapped(2);
  }
  std::byte* row = out.row(y);
  if (narrow_ != nullptr) {
    if (blue_first_) std::swap(first, third);
    auto* bytes = reinterpret_cast<std::uint8_t*>(row);
    return narrow_({first, second, third}, width_,
                   {bytes, bytes + out.channel_stride, bytes + 2 * out.channel_stride});
  }
  std::byte* others = unwanted_ != nullptr ? unwanted_ : row + out.channel_stride;
  store_({first, second, third}, mixers_, width_, {row, others, others + out.channel_stride});
}

}  // namespace surereel::detail
