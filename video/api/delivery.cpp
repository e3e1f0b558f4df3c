#include "api/delivery.h"

#include <fmt/core.h>

#include <cstring>
#include <stdexcept>

#include "base/limits.h"
#include "surereel/error.h"

namespace surereel::detail {
namespace {

/// Its height and width, which follow the channels or come before them.
Size picture_size_in(const TensorSpec& spec, Layout layout) {
  const std::size_t first = spec.shape.size() == 3 && layout == Layout::CHW ? 1 : 0;
  return {static_cast<int>(spec.shape[first]), static_cast<int>(spec.shape[first + 1])};
}

}  // namespace

Delivery::Delivery(const Options& options, const av::PictureFormat& first,
                   const std::string& source)
    : options_(options), first_(first) {
  check_pixel_limit(source, first.size, options.pixel_limit);
  try {
    specs_ = output_specs(options.picture, first);
  } catch (const std::invalid_argument& error) {
    throw MisfitError(source, error.what());
  } catch (const UnsupportedError& error) {
    throw UnsupportedError(source, error.what());
  }
  check_pixel_limit(source, picture_size_in(specs_.front(), options.picture.layout),
                    options.pixel_limit);
  frame_bytes_ = bytes_in(specs_);
}

void Delivery::convert(const AVFrame& picture, std::span<std::byte* const> slots,
                       Call& call) const {
  constexpr std::size_t kConverterBytes = std::size_t{512} << 10;
  const auto start = std::chrono::steady_clock::now();
  auto converter = std::static_pointer_cast<Converter>(converters_.take(0));
  try {
    if (!converter) converter = std::make_shared<Converter>(options_.picture, first_);
    converter->convert(picture, slots);
  } catch (const UnsupportedError& error) {
    throw UnsupportedError(call.source(), error.what());
  }
  converters_.put(0, std::move(converter), kConverterBytes);
  call.counters().convert_nanoseconds +=
      std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
}

Frame Delivery::single(const Picture& picture, Call& call) const {
  Frame frame;
  frame.damaged = picture.damaged;
  if (options_.picture.borrow) {
    frame.planes = borrow_planes(*picture.frame);
  } else {
    check_batch(1, call.source());
    std::vector<Tensor> parts;
    std::vector<std::byte*> slots;
    for (const TensorSpec& spec : specs_) {
      parts.push_back(Tensor::empty(spec.dtype, spec.shape, options_.allocator));
      slots.push_back(parts.back().data_as<std::byte>());
    }
    convert(*picture.frame, slots, call);
    place(std::move(parts), frame);
  }
  ++call.counters().frames_delivered;
  return frame;
}

void Delivery::check_batch(std::int64_t count, const std::string& source) const {
  check_byte_limit(source, frame_bytes_ * static_cast<double>(count), options_.byte_limit);
}

std::vector<Tensor> Delivery::batch(std::int64_t count, const Tensor& out,
                                    const std::string& source) const {
  if (options_.picture.borrow) {
    throw std::invalid_argument("borrow gives single frames only; a batch needs borrow=False");
  }
  if (!out.defined()) check_batch(count, source);
  std::vector<Tensor> parts;
  for (const TensorSpec& spec : specs_) {
    Shape shape = spec.shape;
    shape.insert(shape.begin(), count);
    if (!out.defined()) {
      parts.push_back(Tensor::empty(spec.dtype, std::move(shape), options_.allocator));
    } else if (options_.picture.pixels == Pixels::Yuv) {
      throw std::invalid_argument("out is one tensor, and pixels=\"yuv\" gives one for each plane");
    } else if (out.dtype() != spec.dtype || out.shape() != shape || !out.is_contiguous()) {
      throw std::invalid_argument(fmt::format(
          "out must be a contiguous {} tensor, not {}{}", to_string(TensorSpec{spec.dtype, shape}),
          out.is_contiguous() ? "" : "a strided ", to_string(spec_of(out))));
    } else {
      parts.push_back(out);
    }
  }
  return parts;
}

void Delivery::write(const Picture& picture, const std::vector<Tensor>& batch,
                     std::span<const std::int64_t> rows, Call& call) const {
  std::vector<std::byte*> slots;
  slots.reserve(batch.size());
  for (const Tensor& part : batch) slots.push_back(part[rows.front()].data_as<std::byte>());
  convert(*picture.frame, slots, call);
  for (const std::int64_t row : rows.subspan(1)) {
    for (std::size_t part = 0; part < batch.size(); ++part) {
      const Tensor repeat = batch[part][row];
      std::memcpy(repeat.data(), slots[part], repeat.byte_count());
    }
    call.check();
  }
  call.counters().frames_delivered += std::ssize(rows);
}

}  // namespace surereel::detail
