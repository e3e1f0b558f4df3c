#pragma once

#include "python/gil.h"
#include "surereel/error.h"
#include "surereel/options.h"

namespace surereel::python {

/// The Python exception that stands for an error.
[[nodiscard]] py::object exception_for(const Error& error);

/// The same for anything that a call may throw.
[[nodiscard]] py::object exception_for(const std::exception_ptr& thrown);

/// A WarningHandler that gives a Python warning.
void warn_in_python(const Warning& warning);

}  // namespace surereel::python
