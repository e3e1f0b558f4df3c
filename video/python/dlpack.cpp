#include "python/dlpack.h"

#include <dlpack/dlpack.h>

#include <cstdint>
#include <type_traits>

namespace surereel::python {
namespace {

#ifdef DLPACK_MAJOR_VERSION
using VersionedTensor = DLManagedTensorVersioned;
#else
/// The layout that DLPack 1.0 fixes, for the older header that distributions still ship.
struct VersionedTensor {
  struct {
    std::uint32_t major;
    std::uint32_t minor;
  } version;
  void* manager_ctx;
  void (*deleter)(VersionedTensor*);
  std::uint64_t flags;
  DLTensor dl_tensor;
};
#endif

DLDataType dlpack_type(DType dtype) {
  const bool integer = dtype == DType::UInt8 || dtype == DType::UInt16;
  const DLDataTypeCode floating = dtype == DType::BFloat16 ? kDLBfloat : kDLFloat;
  return {static_cast<std::uint8_t>(integer ? kDLUInt : floating),
          static_cast<std::uint8_t>(8 * size_of(dtype)), 1};
}

template <class Managed>
py::capsule capsule_of(const Tensor& tensor) {
  constexpr bool kVersioned = std::is_same_v<Managed, VersionedTensor>;
  static constexpr const char* kName = kVersioned ? "dltensor_versioned" : "dltensor";
  struct Export {
    Tensor tensor;
    Managed managed{};
  };
  auto owner = std::make_unique<Export>(Export{tensor});
  Managed& managed = owner->managed;
  if constexpr (kVersioned) managed.version = {1, 0};
  managed.manager_ctx = owner.get();
  managed.deleter = [](Managed* self) { delete static_cast<Export*>(self->manager_ctx); };
  managed.dl_tensor = {.data = tensor.data(),
                       .device = {kDLCPU, 0},
                       .ndim = static_cast<int>(tensor.shape().size()),
                       .dtype = dlpack_type(tensor.dtype()),
                       .shape = const_cast<std::int64_t*>(owner->tensor.shape().data()),
                       .strides = const_cast<std::int64_t*>(owner->tensor.strides().data()),
                       .byte_offset = 0};

  py::capsule capsule(&managed, kName, [](PyObject* self) {
    if (PyCapsule_IsValid(self, kName) == 0) return;  // a consumer renames what it takes
    auto* untaken = static_cast<Managed*>(PyCapsule_GetPointer(self, kName));
    untaken->deleter(untaken);
  });
  static_cast<void>(owner.release());  // NOLINT(bugprone-unused-return-value)
  return capsule;
}

}  // namespace

py::capsule to_dlpack(const Tensor& tensor, bool versioned) {
  return versioned ? capsule_of<VersionedTensor>(tensor) : capsule_of<DLManagedTensor>(tensor);
}

}  // namespace surereel::python
