#include <pybind11/stl.h>

#include "python/arguments.h"
#include "python/bindings.h"
#include "surereel/clip_loader.h"
#include "surereel/sheet.h"

namespace surereel::python {
namespace {

SheetOptions sheet_options_from(py::handle count, py::handle columns, py::handle tile_size) {
  return {integer_from(count, "count"), unless_none(int_from, columns, "columns"),
          int_from(tile_size, "tile_size")};
}

py::bytes sheet_of_video(const Video& video, const SheetOptions& options) {
  return without_gil([&] { return contact_sheet(video, options, interruptible()); });
}

template <class Result>
py::bytes sheet_of(const Tensor& pictures, bool is_plane, const std::vector<double>& pts,
                   const std::vector<std::int64_t>& index, const std::vector<bool>& damaged,
                   const SheetOptions& options) {
  const Result result{.data = pictures,
                      .planes = std::vector(is_plane ? 1 : 0, pictures),
                      .pts = pts,
                      .index = index,
                      .damaged = damaged};
  return without_gil([&] { return contact_sheet(result, options); });
}

}  // namespace

void bind_sheet(py::module_& module) {
  py::class_<SheetOptions>(module, "SheetOptions", py::module_local())
      .def(py::init(&sheet_options_from));
  module.def("sheet_of_video", &sheet_of_video);
  module.def("sheet_of_frames", &sheet_of<Frames>);
  module.def("sheet_of_batch", &sheet_of<Batch>);
}

}  // namespace surereel::python
