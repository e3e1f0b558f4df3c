#include "python/arguments.h"

#include <fmt/core.h>

#include <string>

namespace surereel::python {
namespace {

std::string shown(py::handle value) { return py::repr(value); }

}  // namespace

void throw_wrong_type(py::handle value, std::string_view name, std::string_view wanted) {
  throw py::type_error(fmt::format("{} must be {}, not {}", name, wanted, shown(value)));
}

std::int64_t integer_from(py::handle value, std::string_view name) {
  if (!py::isinstance<py::int_>(value) || py::isinstance<py::bool_>(value)) {
    throw_wrong_type(value, name, "an integer");
  }
  return PyNumber_AsSsize_t(value.ptr(), nullptr);  // saturates
}

double number_from(py::handle value, std::string_view name) {
  if (py::isinstance<py::float_>(value)) return value.cast<double>();
  if (!py::isinstance<py::int_>(value)) throw_wrong_type(value, name, "a number");
  return static_cast<double>(integer_from(value, name));
}

bool flag_from(py::handle value, std::string_view name) {
  if (!py::isinstance<py::bool_>(value)) throw_wrong_type(value, name, "True or False");
  return value.cast<bool>();
}

int choice_from(py::handle value, std::string_view name,
                std::initializer_list<std::string_view> choices) {
  std::string listed;
  int place = 0;
  for (const std::string_view choice : choices) {
    if (py::str(choice).equal(value)) return place;
    listed += fmt::format("{}'{}'", place++ == 0 ? "" : ", ", choice);
  }
  throw py::value_error(fmt::format("{} must be one of {}, not {}", name, listed, shown(value)));
}

DType dtype_from(py::handle value, std::string_view name) {
  return enum_from<DType>(value, name, {"uint8", "uint16", "float32", "float16", "bfloat16"});
}

}  // namespace surereel::python
