#include "surereel/tensor.h"

#include <fmt/core.h>

#include <array>
#include <stdexcept>

#include "base/buffer_pool.h"

namespace surereel {
namespace {

struct DTypeFacts {
  std::string_view name;
  std::size_t size;
};
constexpr std::array<DTypeFacts, 5> kDTypes{
    {{"uint8", 1}, {"uint16", 2}, {"float32", 4}, {"float16", 2}, {"bfloat16", 2}}};

Shape contiguous_strides(const Shape& shape) {
  Shape strides(shape.size(), 1);
  for (std::size_t axis = shape.size(); axis-- > 1;)
    strides[axis - 1] = strides[axis] * shape[axis];
  return strides;
}

}  // namespace

std::size_t size_of(DType dtype) { return kDTypes.at(static_cast<std::size_t>(dtype)).size; }

std::string_view name_of(DType dtype) { return kDTypes.at(static_cast<std::size_t>(dtype)).name; }

Tensor::Tensor(std::shared_ptr<void> data, DType dtype, Shape shape, Shape strides)
    : data_(std::move(data)),
      dtype_(dtype),
      shape_(std::move(shape)),
      strides_(strides.empty() ? contiguous_strides(shape_) : std::move(strides)) {
  if (strides_.size() != shape_.size()) {
    throw std::invalid_argument("a tensor needs one stride for each axis");
  }
}

Tensor Tensor::empty(DType dtype, Shape shape, const Allocator& allocator) {
  auto bytes = static_cast<std::int64_t>(size_of(dtype));
  for (const std::int64_t extent : shape) {
    if (extent < 0 || __builtin_mul_overflow(bytes, extent, &bytes)) {
      throw std::invalid_argument("a tensor's shape must be neither negative nor overflowing");
    }
  }
  const auto size = static_cast<std::size_t>(bytes);
  std::shared_ptr<void> memory =
      allocator && size > 0 ? allocator(size) : detail::pooled_buffer(size);
  if (!memory) throw std::bad_alloc();
  return {std::move(memory), dtype, std::move(shape)};
}

std::int64_t Tensor::element_count() const noexcept {
  std::int64_t count = defined() ? 1 : 0;
  for (const std::int64_t extent : shape_) count *= extent;
  return count;
}

std::size_t Tensor::byte_count() const {
  return static_cast<std::size_t>(element_count()) * size_of(dtype_);
}

bool Tensor::is_contiguous() const {
  const Shape tight = contiguous_strides(shape_);
  for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
    if (shape_[axis] > 1 && strides_[axis] != tight[axis]) return element_count() == 0;
  }
  return true;
}

Tensor Tensor::operator[](std::int64_t index) const {
  if (shape_.size() < 2) throw std::invalid_argument("only a tensor of two or more axes has rows");
  if (index < 0 || index >= shape_[0]) {
    throw std::out_of_range(fmt::format("index {} is outside a tensor of {}", index, shape_[0]));
  }
  const std::int64_t offset = index * strides_[0] * static_cast<std::int64_t>(size_of(dtype_));
  return {std::shared_ptr<void>(data_, data_as<std::byte>() + offset), dtype_,
          Shape(shape_.begin() + 1, shape_.end()), Shape(strides_.begin() + 1, strides_.end())};
}

}  // namespace surereel
