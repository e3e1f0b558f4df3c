#pragma once

#include "python/gil.h"
#include "surereel/options.h"

namespace surereel::python {

/// No message shows a value, since it may be a secret.
[[nodiscard]] StorageOptions storage_options_from(py::handle value);

}  // namespace surereel::python
