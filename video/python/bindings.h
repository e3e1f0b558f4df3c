#pragma once

#include "python/gil.h"

namespace surereel::python {

// Each adds one part of the `_native` module. The package's classes are built on them.
void bind_errors();
void bind_loader(py::module_& module);
void bind_options(py::module_& module);
void bind_probe(py::module_& module);
void bind_read_video(py::module_& module);
void bind_reader(py::module_& module);
void bind_sheet(py::module_& module);
void bind_source(py::module_& module);
void bind_tensor(py::module_& module);
void bind_tools(py::module_& module);
void bind_video(py::module_& module);
void bind_writer(py::module_& module);

}  // namespace surereel::python
