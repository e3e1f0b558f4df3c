#include "convert/cpu/float_pass.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "convert/cpu/kernels/elements.h"
#include "convert/hdr.h"
#include "convert/levels.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

float weight_of(const kernels::Filter& filter, const kernels::Filter::Run& run, int tap) {
  return static_cast<float>(filter.weights[run.offset + tap]) / (1 << kernels::kFilterBits);
}

}  // namespace

FloatPass::FloatPass(PictureOptions options, const Geometry& geometry, const PlanarFormat& format)
    : options_(std::move(options)),
      transposed_(geometry.transposed),
      plane_count_(format.plane_count()),
      rows_(make_filter(geometry.rows.stretch(format.size.height), options_.interpolation, {})),
      columns_(
          make_filter(geometry.columns.stretch(format.size.width), options_.interpolation, {})),
      blended_(format.size.width) {
  if (maps_tone(options_) && is_hdr(format.colour)) {
    throw UnsupportedError("", "HDR in floats cannot be tone mapped; pass tone_map=False");
  }
}

void FloatPass::resize_row(Plane plane, const kernels::Filter::Run& run, std::vector<float>& out) {
  std::ranges::fill(blended_, 0.0F);
  for (int tap = 0; tap < run.taps; ++tap) {
    const auto* in = reinterpret_cast<const float*>(plane.row(run.first + tap));
    const float weight = weight_of(rows_, run, tap);
    for (float& sum : blended_) sum += weight * *in++;
  }
  out.clear();
  for (const kernels::Filter::Run& across : columns_.runs) {
    float sum = 0;
    for (int tap = 0; tap < across.taps; ++tap) {
      sum += weight_of(columns_, across, tap) * blended_[across.first + tap];
    }
    out.push_back(sum);
  }
}

template <DType Type>
void FloatPass::write_row(std::ptrdiff_t y, OutputRows tensor) const {
  constexpr std::ptrdiff_t kSize = sizeof(kernels::Element<Type>);
  const int channels = channel_count(options_);
  const bool packed = options_.layout == Layout::HWC;
  const std::ptrdiff_t pixel = packed ? channels * kSize : kSize;
  const auto& [red, green, blue] = resized_;
  for (int c = 0; c < channels; ++c) {
    const Levels levels = levels_of(options_, Type, c);
    const auto& own = resized_.at((options_.pixels == Pixels::Bgr ? 2 - c : c) % plane_count_);
    std::byte* out = tensor.data + y * (transposed_ ? pixel : tensor.stride) +
                     c * (packed ? kSize : tensor.channel_stride);
    for (std::ptrdiff_t x = 0; x < std::ssize(own); ++x) {
      double level = channels < plane_count_
                         ? kBt601[0] * red[x] + kBt601[1] * green[x] + kBt601[2] * blue[x]
                         : own[x];
      if constexpr (Type <= DType::UInt16) level = level > 0 ? std::min(level, 1.0) : 0;
      auto element = kernels::to_element<Type>(static_cast<float>(levels.value_at(level)));
      // The kernels' rounding, which never meets NaN, would make it infinite.
      if constexpr (Type > DType::Float32) element = std::isnan(level) ? 0x7FFF : element;
      std::memcpy(out + x * (transposed_ ? tensor.stride : pixel), &element, kSize);
    }
  }
}

void FloatPass::run(const std::array<Plane, 3>& planes, OutputRows tensor) {
  using enum DType;
  constexpr std::array kWriters{&FloatPass::write_row<UInt8>, &FloatPass::write_row<UInt16>,
                                &FloatPass::write_row<Float32>, &FloatPass::write_row<Float16>,
                                &FloatPass::write_row<BFloat16>};
  for (std::ptrdiff_t y = 0; y < std::ssize(rows_.runs); ++y) {
    for (int p = 0; p < plane_count_; ++p) resize_row(planes[p], rows_.runs[y], resized_[p]);
    (this->*kWriters.at(static_cast<std::size_t>(options_.dtype)))(y, tensor);
  }
}

}  // namespace surereel::detail
