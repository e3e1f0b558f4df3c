#pragma once

// Shares memory with LibTorch. It is all in this header, so that the library is tied to no release
// of torch.

#include <ATen/core/Tensor.h>
#include <ATen/ops/from_blob.h>

#include <memory>
#include <stdexcept>
#include <string>

#include "surereel/tensor.h"

namespace surereel {
namespace detail {

/// Undefined for a type that this torch lacks: uint16 came with 2.3.
template <class ScalarType = at::ScalarType>
constexpr ScalarType torch_type(DType dtype) {
  switch (dtype) {
    case DType::UInt8:
      return ScalarType::Byte;
    case DType::UInt16:
      if constexpr (requires { ScalarType::UInt16; }) return ScalarType::UInt16;
      break;
    case DType::Float32:
      return ScalarType::Float;
    case DType::Float16:
      return ScalarType::Half;
    case DType::BFloat16:
      return ScalarType::BFloat16;
  }
  return ScalarType::Undefined;
}

}  // namespace detail

/// The same memory, which the result keeps alive. An undefined tensor stays undefined.
[[nodiscard]] inline at::Tensor to_torch(const Tensor& tensor) {
  if (!tensor.defined()) return {};
  const at::ScalarType type = detail::torch_type(tensor.dtype());
  if (type == at::ScalarType::Undefined) {
    throw std::invalid_argument("this torch has no " + std::string(name_of(tensor.dtype())) +
                                " tensors; ask for another dtype, or upgrade torch");
  }
  return at::from_blob(
      tensor.data(), tensor.shape(), tensor.strides(),
      [owner = tensor.owner()](void* /*data*/) mutable { owner.reset(); }, at::TensorOptions(type));
}

/// The same memory, which the result keeps alive: a pinned tensor for `Video::frames`, say.
[[nodiscard]] inline Tensor from_torch(const at::Tensor& tensor) {
  if (!tensor.defined()) return {};
  if (!tensor.is_cpu() || tensor.layout() != at::kStrided || tensor.dim() == 0) {
    throw std::invalid_argument("surereel takes dense CPU tensors with at least one axis");
  }
  for (const DType dtype :
       {DType::UInt8, DType::UInt16, DType::Float32, DType::Float16, DType::BFloat16}) {
    if (detail::torch_type(dtype) != tensor.scalar_type()) continue;
    const auto owner = std::make_shared<at::Storage>(tensor.storage());
    return {std::shared_ptr<void>(owner, tensor.data_ptr()), dtype, tensor.sizes().vec(),
            tensor.strides().vec()};
  }
  throw std::invalid_argument(std::string("surereel has no tensors of torch's type ") +
                              c10::toString(tensor.scalar_type()));
}

}  // namespace surereel
