#include "convert/recipe.h"

#include <cstring>
#include <stdexcept>

#include "base/limits.h"
#include "convert/geometry.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

int time_axis(const PictureOptions& options) {
  return options.layout == Layout::CTHW && options.pixels != Pixels::Yuv ? 1 : 0;
}

}  // namespace

Recipe::Recipe(PictureOptions options, const av::PictureFormat& first, std::int64_t pixel_limit,
               const std::string& source, std::optional<Crop> window)
    : options_(std::move(options)), first_(first), window_(window) {
  check_pixel_limit(source, first.size, pixel_limit);
  try {
    specs_ = output_specs(options_, first, window);
  } catch (const std::invalid_argument& error) {
    throw MisfitError(source, error.what());
  } catch (const UnsupportedError& error) {
    throw UnsupportedError(source, error.what());
  }
  check_pixel_limit(source, output_size(), pixel_limit);
}

Size Recipe::output_size() const {
  const Shape& shape = specs_.front().shape;
  const std::size_t rows = shape.size() == 3 && options_.layout != Layout::HWC ? 1 : 0;
  return {static_cast<int>(shape[rows]), static_cast<int>(shape[rows + 1])};
}

Crop Recipe::shown() const { return plan_geometry(options_, first_, window_).shown; }

void Recipe::apply(const AVFrame& picture, const Slot& slot, Call& call) const {
  constexpr std::size_t kConverterBytes = std::size_t{512} << 10;
  const auto start = std::chrono::steady_clock::now();
  std::shared_ptr<Converter> converter = converters_.take(0);
  try {
    if (!converter) converter = std::make_shared<Converter>(options_, first_, window_);
    converter->convert(picture, std::span(slot.parts).first(specs_.size()), slot.channel_stride);
  } catch (const UnsupportedError& error) {
    throw UnsupportedError(call.source(), error.what());
  } catch (const std::invalid_argument& error) {
    throw MisfitError(call.source(), error.what());
  }
  converters_.put(0, std::move(converter), kConverterBytes);
  call.counters().convert_nanoseconds +=
      std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
}

void Recipe::copy(const Slot& from, const Slot& to) const {
  for (std::size_t part = 0; part < specs_.size(); ++part) {
    const std::int64_t planes = from.channel_stride != 0 ? specs_[part].shape.front() : 1;
    const auto bytes = static_cast<std::size_t>(bytes_in({specs_[part]})) / planes;
    for (std::int64_t plane = 0; plane < planes; ++plane) {
      std::memcpy(to.parts.at(part) + plane * to.channel_stride,
                  from.parts.at(part) + plane * from.channel_stride, bytes);
    }
  }
}

FrameSpecs stacked(FrameSpecs specs, std::int64_t count, const PictureOptions& options) {
  for (TensorSpec& spec : specs) spec.shape.insert(spec.shape.begin() + time_axis(options), count);
  return specs;
}

Slot slot_in(const std::vector<Tensor>& parts, std::int64_t frame, const PictureOptions& options) {
  if (time_axis(options) == 1) {
    const Tensor channel = parts.front()[0];
    return {{channel[frame].data_as<std::byte>()},
            static_cast<std::ptrdiff_t>(channel.byte_count())};
  }
  Slot slot;
  for (std::size_t part = 0; part < parts.size(); ++part) {
    slot.parts.at(part) = parts[part][frame].data_as<std::byte>();
  }
  return slot;
}

}  // namespace surereel::detail
