#include "python/bindings.h"

PYBIND11_MODULE(_native, module, pybind11::mod_gil_not_used()) {
  using namespace surereel::python;
  module.attr("version") = SUREREEL_VERSION;
  static_cast<void>(interruptible());  // made now, so that a fork cannot meet it half made
  watch_for_exit();
  bind_errors();
  bind_probe(module);
  bind_tensor(module);
  bind_source(module);
  bind_options(module);
  bind_reader(module);
  bind_video(module);
  bind_loader(module);
  bind_sheet(module);
  bind_read_video(module);
  bind_writer(module);
  bind_tools(module);
}
