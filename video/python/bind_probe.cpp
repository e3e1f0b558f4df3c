#include "python/bindings.h"
#include "surereel/probe.h"

namespace surereel::python {

void bind_probe(py::module_& module) {
  module.def("probe_json_and_text", [] {
    const Report report = without_gil(probe);
    return py::make_tuple(to_json(report), to_text(report));
  });
  module.def("set_ffmpeg_log_level", &set_ffmpeg_log_level, py::arg("level"));
}

}  // namespace surereel::python
