#include <pybind11/stl.h>

#include <cstdint>
#include <optional>

#include "python/arguments.h"
#include "python/bindings.h"
#include "python/dlpack.h"

namespace surereel::python {
namespace {

using Pair = std::pair<int, int>;
constexpr Pair kCpuDevice{1, 0};

py::buffer_info buffer_of(const Tensor& tensor) {
  // In the order of DType. The buffer protocol has no bfloat16, so its bits go as integers.
  constexpr std::string_view kFormats = "BHfeH";
  const auto item_size = static_cast<py::ssize_t>(size_of(tensor.dtype()));
  Shape strides = tensor.strides();
  for (std::int64_t& stride : strides) stride *= item_size;
  return {tensor.data(),
          item_size,
          std::string(1, kFormats[static_cast<std::size_t>(tensor.dtype())]),
          std::ssize(strides),
          tensor.shape(),
          strides};
}

py::capsule export_tensor(const Tensor& tensor, const py::object& stream,
                          std::optional<Pair> max_version, std::optional<Pair> device,
                          std::optional<bool> copy) {
  if (!stream.is_none() || device.value_or(kCpuDevice) != kCpuDevice || copy.value_or(false)) {
    throw py::buffer_error("this tensor can only be shared as it is, on the CPU");
  }
  return to_dlpack(tensor, max_version && max_version->first >= 1);
}

}  // namespace

void bind_tensor(py::module_& module) {
  py::class_<Tensor>(module, "Tensor", py::buffer_protocol(), py::module_local())
      .def(py::init([](std::uintptr_t address, const py::str& dtype, Shape shape, Shape strides) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr): the caller keeps its array alive
        std::shared_ptr<void> data(std::shared_ptr<void>(), reinterpret_cast<void*>(address));
        return Tensor(std::move(data), dtype_from(dtype, "out's dtype"), std::move(shape),
                      std::move(strides));
      }))
      .def_buffer(&buffer_of)
      .def_property_readonly(
          "address",
          [](const Tensor& tensor) { return reinterpret_cast<std::uintptr_t>(tensor.data()); })
      .def_property_readonly("dtype", [](const Tensor& tensor) { return name_of(tensor.dtype()); })
      // Quicker than __dlpack__, whose keywords must be filled in.
      .def("capsule", [](const Tensor& tensor) { return to_dlpack(tensor, false); })
      .def("__dlpack_device__", [](const Tensor& /*tensor*/) { return kCpuDevice; })
      .def("__dlpack__", &export_tensor, py::kw_only(), py::arg("stream") = py::none(),
           py::arg("max_version") = py::none(), py::arg("dl_device") = py::none(),
           py::arg("copy") = py::none());
}

}  // namespace surereel::python
