#pragma once

#include "python/gil.h"
#include "surereel/tensor.h"

namespace surereel::python {

/// A DLPack capsule that shares the tensor's memory. Its deleter touches nothing of Python's.
[[nodiscard]] py::capsule to_dlpack(const Tensor& tensor, bool versioned);

}  // namespace surereel::python
