#include "python/arguments.h"

#include <fmt/ranges.h>

#include <string>

#include "api/option_table.h"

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
                const std::vector<std::string_view>& choices) {
  int place = 0;
  for (const std::string_view choice : choices) {
    if (py::str(choice).equal(value)) return place;
    ++place;
  }
  throw py::value_error(fmt::format("{} must be one of '{}', not {}", name,
                                    fmt::join(choices, "', '"), shown(value)));
}

DType dtype_from(py::handle value, std::string_view name) {
  return static_cast<DType>(choice_from(value, name, detail::dtype_words()));
}

std::string text_from(py::handle value, std::string_view name, std::string_view wanted) {
  if (!py::isinstance<py::str>(value)) throw_wrong_type(value, name, wanted);
  const auto encoded = py::reinterpret_steal<py::bytes>(PyUnicode_EncodeFSDefault(value.ptr()));
  if (!encoded) throw py::error_already_set();
  return encoded;
}

std::map<std::string, std::string> ffmpeg_options_from(py::handle value, std::string_view name) {
  if (!py::isinstance<py::dict>(value)) throw_wrong_type(value, name, "a dict");
  std::map<std::string, std::string> options;
  for (const auto [key, item] : py::reinterpret_borrow<py::dict>(value)) {
    const py::object plain = py::isinstance<py::bool_>(item)
                                 ? py::int_(item.cast<int>())
                                 : py::reinterpret_borrow<py::object>(item);
    options[text_from(key, name, "keyed by strings")] = text_from(py::str(plain), name, "text");
  }
  return options;
}

}  // namespace surereel::python
